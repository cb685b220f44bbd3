import { rigOn } from '../built.ts';
import { Surface } from './surface.ts';

/** Git and flows call these, and the help does not list them. */
const HIDDEN = ['merge-driver', 'step'];

/** Each command with its arguments and flags, as its help states them. An argument is known by its place. */
export async function commands(build, t) {
  const project = await rigOn(build, t);
  const surface = new Surface();
  const visit = async (words) => {
    const name = ['taskbus', ...words].join(' ');
    const { stdout } = await project.start(...words, '--help').exited;
    // An unknown command gets the help of its parent.
    if (!stdout.startsWith(`Usage: ${name} `)) return;
    surface.add(`takes ${name}`, ['command']);
    const [usage, ...sections] = stdout.split(/\n\n(?=\S)/);
    const places = (usage.match(/[<[].+?[>\]]/g) ?? []).filter((place) => !/^\[(options|command)\]$/.test(place));
    for (const [index, place] of places.entries())
      surface.add(`takes ${name} <${index + 1}>`, kindsOf(place), place.startsWith('<'));
    const listed = [];
    for (const section of sections.filter((text) => !/^(Arguments|Global Options|Examples|Exit codes):/.test(text))) {
      for (const entry of section.split(/\n {2}(?=\S)/).slice(1)) {
        if (entry.startsWith('-h, --help') && words.length > 0) continue;
        if (entry.startsWith('-')) addFlag(surface, name, entry.replace(/\n\s+/g, ' '));
        else listed.push(entry.split(' ')[0]);
      }
    }
    for (const word of words.length === 0 ? [...listed, ...HIDDEN] : listed) {
      if (word === 'help') surface.add(`takes ${name} help`, ['command']);
      else await visit([...words, word]);
    }
  };
  await visit([]);
  return surface;
}

function addFlag(surface, command, entry) {
  const [term] = entry.split(/ {2}/);
  const choices = /\(choices: ((?:"[^"]*"(?:, )?)+)/.exec(entry)?.[1].match(/"[^"]*"/g);
  const value = /[<[].+[>\]]/.exec(term)?.[0];
  const kinds = [...(value?.startsWith('<') ? [] : ['switch']), ...(value ? (choices ?? kindsOf(value)) : [])];
  for (const flag of term.match(/(?<=^| )-[\w-]+/g)) surface.add(`takes ${command} ${flag}`, kinds);
}

function kindsOf(place) {
  return place.includes('...') ? ['string', 'strings'] : ['string'];
}
