import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'smol-toml';
import { messageOf } from '../../base/problem.ts';
import { PYTHON, SHELL_FOLDER, shellVariable, withShellVariables } from '../../platform/system.ts';
import { manifestText } from '../../project/read/manifests.ts';
import type { ProjectCommands } from './project-commands.ts';

interface Python {
  has(file: string): boolean;
  /** The value at a path in pyproject.toml. */
  at(...keys: string[]): unknown;
  /** The tools that the commands run, which the environment must hold. */
  tools: string[];
}

/** How the environment is built, and the start of a command that runs in it. */
interface Environment {
  setup: string[];
  python: string;
  variables?: Record<string, string>;
}

const NEW_VENV = [`${PYTHON.program} -m venv .venv`, PYTHON.activate];
// A .gitignore inside each folder that setup makes hides it, whatever the project's own ignores.
const HIDE_LITTER =
  `${join(PYTHON.venvBin, 'python')} -c "from glob import glob; ` +
  `[open(d + '/.gitignore', 'w').write('*') for d in ['.venv'] + glob('*.egg-info') + glob('src/*.egg-info')]"`;

const DEVELOPMENT = ['test', 'tests', 'testing', 'dev'];
const REQUIREMENTS = [
  'requirements.txt',
  ...DEVELOPMENT.flatMap((name) => [
    `requirements-${name}.txt`,
    `requirements_${name}.txt`,
    `${name}-requirements.txt`,
  ]),
];
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'pytest.ini', ...REQUIREMENTS];

/**
 * Each worktree builds a virtualenv of its own, since a shared one would import the user's copy of the code. In the
 * user's folder no setup has run, so the checks must also work with whatever environment is active.
 */
export function detectPython(root: string): ProjectCommands {
  const has = (file: string): boolean => existsSync(join(root, file));
  if (!MANIFESTS.some(has)) return {};
  let pyproject: unknown;
  try {
    pyproject = parse(manifestText(root, 'pyproject.toml') ?? '');
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    return { notes: [`pyproject.toml cannot be read, so no commands were taken from it: ${cause}`] };
  }
  const at = (...keys: string[]): unknown => keys.reduce((value, key) => Object(value)[key], pyproject);
  const words = new Set(MANIFESTS.flatMap((file) => manifestText(root, file)?.match(/\w+/g) ?? []));
  const tests = words.has('pytest') || has('pytest.ini') || has('conftest.py') ? 'pytest' : testRunner(root);
  const ruff = words.has('ruff') || has('ruff.toml') || has('.ruff.toml');
  const flake8 = words.has('flake8') || has('.flake8');
  const linter = ruff ? 'ruff' : flake8 ? 'flake8' : undefined;
  const tools = [...(tests === 'pytest' ? [tests] : []), ...(linter ? [linter] : [])];
  // flake8 reads pyproject.toml only with this plugin.
  if (linter === 'flake8' && at('tool', 'flake8')) tools.push('flake8-pyproject');

  const build = has('uv.lock') ? withUv : has('poetry.lock') || at('tool', 'poetry') ? withPoetry : withPip;
  const { setup, python, variables } = build({ has, at, tools });
  const sources: Record<string, string> = has('src') ? { PYTHONPATH: join(SHELL_FOLDER, 'src') } : {};
  const run = (module: string, more = {}): string =>
    withShellVariables({ ...variables, ...more }, `${python} -m ${module}`);
  return {
    setup: [...setup, HIDE_LITTER].join(' && '),
    test: tests && run(tests, { ...sources, PYTHONDONTWRITEBYTECODE: '1' }),
    lint: linter && run(ruff ? 'ruff check .' : 'flake8 --extend-exclude .venv'),
    fix: ruff ? run('ruff check --fix .') : undefined,
    leaves: ['__pycache__/'],
  };
}

/** Picks a test runner for a project that names none. pytest finds both styles of test, but may not be installed. */
function testRunner(root: string): string | undefined {
  for (const folder of ['tests', 'test', '.']) {
    const files = namesIn(join(root, folder)).filter((file) => /(^|[\\/])(test[^\\/]*|[^\\/]*_test)\.py$/.test(file));
    if (files.length === 0) continue;
    const plain = (file: string) =>
      file.startsWith('test') && manifestText(join(root, folder), file)?.includes('TestCase');
    if (!files.every(plain)) return 'pytest';
    return `unittest discover -s ${folder}${existsSync(join(root, folder, '__init__.py')) ? ' -t .' : ''}`;
  }
  return undefined;

  function namesIn(folder: string): string[] {
    try {
      return readdirSync(folder, { encoding: 'utf8', recursive: folder !== join(root, '.') });
    } catch {
      return [];
    }
  }
}

function withUv({ at, tools }: Python): Environment {
  const declared = JSON.stringify([at('project'), at('dependency-groups'), at('tool', 'uv')]);
  const choices = [
    ...developmentKeys(at('project', 'optional-dependencies')).map((extra) => ` --extra ${extra}`),
    ...developmentKeys(at('dependency-groups')).map((group) => ` --group ${group}`),
  ].join('');
  const added = tools.filter((tool) => !declared.includes(`"${tool}`)).map((tool) => ` --with ${tool}`);
  return { setup: [`uv sync --frozen${choices}`], python: `uv run${choices}${added.join('')} python` };
}

function withPoetry({ at, tools }: Python): Environment {
  const extras = developmentKeys(at('project', 'optional-dependencies') ?? at('tool', 'poetry', 'extras'));
  // Poetry would install into a virtualenv that the user has active, so the worktree's is activated first.
  const setup = [...NEW_VENV, ['poetry install', ...extras.map((extra) => `--extras ${extra}`)].join(' ')];
  if (tools.length > 0) setup.push(`python -m pip install -q ${tools.join(' ')}`);
  return { setup, python: 'poetry run python' };
}

function withPip({ has, at, tools }: Python): Environment {
  const extras = developmentKeys(at('project', 'optional-dependencies'));
  const groups = developmentKeys(at('dependency-groups')).map((group) => at('dependency-groups', group));
  // An application often has a [project] table and yet cannot be built as a package.
  const own =
    has('setup.py') || at('build-system')
      ? [extras.length > 0 ? `-e ".[${extras.join(',')}]"` : '-e .']
      : quoted([
          at('project', 'dependencies'),
          ...extras.map((extra) => at('project', 'optional-dependencies', extra)),
        ]);
  const wanted = [...REQUIREMENTS.filter(has).map((file) => `-r ${file}`), ...own, ...quoted(groups), ...tools];
  return {
    setup: [...NEW_VENV, ...(wanted.length > 0 ? [`python -m pip install -q ${wanted.join(' ')}`] : [])],
    python: PYTHON.program,
    variables: { PATH: join(SHELL_FOLDER, PYTHON.venvBin) + delimiter + shellVariable('PATH') },
  };
}

function developmentKeys(table: unknown): string[] {
  return DEVELOPMENT.filter((key) => key in Object(table));
}

function quoted(lists: unknown[]): string[] {
  const requirements = lists.flat().filter((item) => typeof item === 'string');
  return requirements.map((requirement) => `"${requirement.replaceAll('"', "'").replace(/[$`\\]/g, '\\$&')}"`);
}
