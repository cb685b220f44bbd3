import { commands } from './commands.ts';
import { formats } from './formats.ts';
import { library } from './library.ts';
import { outputs } from './outputs.ts';
import { dashboard, mcp } from './servers.ts';
import { steps, variables } from './steps.ts';

/** Each takes the folder of a built package and a test, and gives the part of the surface in the file of its name. */
export const COLLECTORS = { outputs, commands, dashboard, formats, library, mcp, steps, variables };
