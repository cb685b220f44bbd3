import { parse } from 'yaml';
import { shipped } from './shipped.ts';

/** The UX spec that the design-qa flow shows its designer as an example. */
export const exampleUxSpec = () => parse(/```yaml(.*?)```/s.exec(shipped.flows.get('design-qa').steps.write.prompt)[1]);
