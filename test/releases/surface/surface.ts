/** Their keys are the names of tasks, modes and models, and no part of the surface. */
const KEYED_BY_NAME = /\.by_(task|mode|model)$/;
/** Which keys of a task's `progress` are set depends on the moment. The schema and the types hold all of them. */
const PASSING = /\.progress$/;
/** These kinds have parts, which a caller may be made to supply. */
const WHOLES = ['object', 'function', 'command'];

/**
 * What a package offers, as one line for each name: `takes taskbus run --jobs = string`, `gives status.ready[] = string`.
 * A caller supplies what it `takes` and receives what it `gives`. A kind is a type, or a value written as JSON.
 * A name that has the same parts as another says so, and does not list them: `gives b = object (like gives a)`.
 */
export class Surface {
  entries = new Map();

  static parse(text) {
    const surface = new Surface();
    const lines = text
      .split(/\r?\n/)
      .filter(Boolean)
      .map((line) => /^(.+?) = (.+?)( \(required\))?(?: \(like (.+)\))?$/.exec(line).slice(1));
    const read = ([path, kinds, required, like]) => {
      surface.add(path, kinds.split(' | '), Boolean(required));
      for (const [part, ...rest] of like ? lines.filter(([other]) => isPartOf(other, like)) : [])
        read([path + part.slice(like.length), ...rest]);
    };
    for (const line of lines) read(line);
    return surface;
  }

  add(path, kinds, required = false) {
    const known = this.entries.get(path);
    this.entries.set(path, {
      kinds: [...new Set([...(known?.kinds ?? []), ...kinds])].sort(),
      required: required && (known?.required ?? true),
    });
  }

  /** Adds the keys and types of a value that was seen. In a list, each `type` of item has lines of its own. */
  addValue(path, value) {
    if (value === undefined) return;
    this.add(path, [kindOf(value)]);
    if (Array.isArray(value)) {
      for (const item of value)
        this.addValue(`${path}[]${typeof item?.type === 'string' ? `{${item.type}}` : ''}`, item);
    } else if (kindOf(value) === 'object' && !PASSING.test(path)) {
      for (const [key, inner] of Object.entries(value))
        this.addValue(`${path}.${KEYED_BY_NAME.test(path) ? '*' : key}`, inner);
    }
  }

  toString() {
    const paths = [...this.entries.keys()].sort();
    const lines = new Map(paths.map((path) => [path, described(this.entries.get(path))]));
    const firstWith = new Map();
    for (const path of paths.toSorted((one, other) => one.length - other.length)) {
      const parts = lines.has(path) ? paths.filter((other) => isPartOf(other, path)) : [];
      if (parts.length < 2) continue;
      const shape = parts.map((part) => `${part.slice(path.length)} = ${lines.get(part)}`).join('\n');
      if (firstWith.has(shape)) {
        lines.set(path, `${lines.get(path)} (like ${firstWith.get(shape)})`);
        for (const part of parts) lines.delete(part);
      } else firstWith.set(shape, path);
    }
    return [...lines].map(([path, line]) => `${path} = ${line}\n`).join('');
  }
}

/** Names each way in which a program written against `released` could break on `today`. */
export function breaches(released, today) {
  const gone = [...released.entries.keys()].filter((path) => !today.entries.has(path));
  const changed = [...released.entries].flatMap(([path, was]) => {
    const now = today.entries.get(path);
    if (!now) return gone.some((whole) => isPartOf(path, whole)) ? [] : [`${path} is gone`];
    const holds = path.startsWith('takes ') ? stillTakes(was, now) : stillGives(was, now);
    return holds ? [] : [`${path} was ${described(was)}, and is ${described(now)}`];
  });
  const demanded = [...today.entries]
    .filter(([path, { required }]) => required && path.startsWith('takes ') && !released.entries.has(path))
    .filter(([path]) => released.entries.get(ownerOf(path))?.kinds.some((kind) => WHOLES.includes(kind)))
    .map(([path]) => `${path} is new, and required`);
  return [...changed, ...demanded];
}

function stillTakes(was, now) {
  const isTaken = (kind) => [kind, typeOf(kind), 'any'].some((wider) => now.kinds.includes(wider));
  return was.kinds.every(isTaken) && (was.required || !now.required);
}

/** A list of values may grow, as readers are told to pass over those that they do not know. A new type may not come. */
function stillGives(was, now) {
  return (
    was.kinds.every((kind) => now.kinds.includes(kind)) &&
    now.kinds.every((kind) =>
      was.kinds.some((old) => old === kind || (isValue(kind) && typeOf(old) === typeOf(kind))),
    ) &&
    (now.required || !was.required)
  );
}

function isValue(kind) {
  return /^["\d-]|^(true|false)$/.test(kind);
}

function typeOf(kind) {
  if (kind === 'integer') return 'number';
  return isValue(kind) ? kindOf(JSON.parse(kind)) : kind;
}

function kindOf(value) {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

function isPartOf(path, whole) {
  return path.startsWith(whole) && /[.[{(]/.test(path.charAt(whole.length));
}

/** The object of a key, the function of a parameter, or the command of an argument. */
function ownerOf(path) {
  return path.replace(/(\.[\w$-]+|\(\d+\)| <\d+>)$/, '');
}

function described({ kinds, required }) {
  return `${kinds.join(' | ')}${required ? ' (required)' : ''}`;
}
