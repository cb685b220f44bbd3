/** The `skip` option of a slow test that varies what a quicker one covers. Leaving these out keeps CI within its time. */
export const LONG = !process.env.TASKBUS_LONG_TESTS && 'is slow, and runs with `npm test -- --all`';
