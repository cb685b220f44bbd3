#!/usr/bin/env node
import { load } from './chunks.ts';

export { scripts } from './chunks.ts';

load('./main.js');
