import { ask } from '../project/inbox/ask.ts';
import { type NewNote, saveKnowledge, searchKnowledge } from '../project/knowledge.ts';
import { MOST_LISTED } from './open-work.ts';
import { type Tool, text, tool } from './tool.ts';

export const KNOWLEDGE_TOOLS: Tool[] = [
  tool<{ question: string; taskId?: string; long?: boolean }>({
    name: 'ask_question',
    description:
      'Asks what the code cannot tell you. Gives an answer with its sources and a confidence from 0 to 100; an unsure one goes to the person, and `next` says what to do meanwhile.',
    properties: {
      question: text('One question that stands alone.'),
      taskId: text('The task that you are working on.'),
      long: { type: 'boolean', description: 'Makes it a research task, which your task waits for.' },
    },
    required: ['question'],
    run: ({ question, taskId = process.env.TASKBUS_TASK_ID, long }, { layout, signal }) =>
      ask(layout, question, { taskId, long, signal }),
  }),

  tool<{ query?: string; limit?: number }>({
    name: 'search_knowledge',
    description: "Searches the project's notes and the person's past decisions.",
    properties: {
      query: { type: 'string', description: 'A few words. With none, the newest notes are given.' },
      limit: { type: 'integer', minimum: 1, maximum: MOST_LISTED, description: 'The default is 5.' },
    },
    effect: 'reads',
    run: ({ query = '', limit }, { layout }) => searchKnowledge(layout, query, { limit }),
  }),

  tool<NewNote>({
    name: 'save_knowledge',
    description: 'Saves one point that later tasks should know, and could not easily read from the code.',
    properties: {
      title: text('A few words.'),
      text: text('Markdown.'),
      theme: text('Its folder, such as testing.'),
      kind: text('background, example, edge-case or fact. With none it suits every mode.'),
      taskId: text('The task in which you learnt it.'),
      confidence: { type: 'integer', minimum: 0, maximum: 100 },
    },
    required: ['title', 'text'],
    run: (note, { layout }) => saveKnowledge(layout, note),
  }),
];
