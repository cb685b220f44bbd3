import { type Fields, without } from '../formats/values.ts';
import { schema } from '../generated/schema-result.ts';

interface ObjectSchema extends Fields {
  properties: Record<string, Fields>;
}

// The result's own schema, less what would only fill a model's context. Fields that are not listed still pass.
const { properties } = schema as ObjectSchema;
const subtask = properties.planned_subtasks?.items as ObjectSchema;

export const SUBTASKS: Fields = {
  ...properties.planned_subtasks,
  items: {
    ...subtask,
    properties: {
      ...without(subtask.properties, ['delegation_details', 'runner']),
      flow: { type: ['string', 'object'] },
    },
  },
};

export const RESULT_FIELDS = {
  ...without(properties, ['format_version', 'usage', 'logs']),
  status: { type: 'string', enum: ['Done', 'Validated', 'Failed', 'Blocked'] },
  planned_subtasks: SUBTASKS,
  proposals: { type: 'array', items: { type: 'object' } },
} as Record<string, Fields>;
