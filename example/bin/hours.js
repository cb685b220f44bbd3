import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { asTable, totals } from '../src/report.js';

const { positionals } = parseArgs({ allowPositionals: true });
const minutes = totals(readFileSync(positionals[0], 'utf8'));
console.log(asTable(minutes));
