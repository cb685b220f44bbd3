import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/problem.ts';
import { askForNames } from '../../checks/reports/ask-for-names.ts';
import { readText } from '../../formats/encoding.ts';
import { manifestText } from '../../project/read/manifests.ts';
import { detectJava } from './detect-java.ts';
import { detectNode } from './detect-node.ts';
import { detectPython } from './detect-python.ts';
import type { ProjectCommands } from './project-commands.ts';

const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt', 'Cargo.toml', 'GNUmakefile', 'Makefile'];

/** Reads the project's manifests and runs nothing. Each language found contributes, and a Makefile fills the gaps. */
export function detectCommands(root: string): ProjectCommands {
  const found = [detectNode, detectPython, detectGo, detectCargo, detectJava].map((detect) => detect(root));
  const all = (key: 'setup' | 'lint' | 'fix'): string | undefined =>
    found.flatMap((commands) => commands[key] ?? []).join(' && ') || undefined;
  const make = detectMake(root);
  const tests = found.flatMap(({ test }) => (test ? askForNames(test, root) : []));
  return {
    setup: all('setup') ?? make.setup,
    test: tests.join(' && ') || make.test,
    lint: all('lint') ?? make.lint,
    fix: all('lint') ? all('fix') : make.fix,
    leaves: found.flatMap((commands) => commands.leaves ?? []),
    keep: found.flatMap((commands) => commands.keep ?? []),
    notes: [...MANIFESTS.flatMap((file) => unreadable(root, file)), ...found.flatMap(({ notes }) => notes ?? [])],
  };
}

function unreadable(root: string, file: string): string[] {
  try {
    readText(join(root, file));
    return [];
  } catch (error) {
    return [`The commands may be incomplete: ${messageOf(error)}`];
  }
}

function detectGo(root: string): ProjectCommands {
  if (!existsSync(join(root, 'go.mod'))) return {};
  const golangci = ['yml', 'yaml', 'toml', 'json'].some((suffix) => existsSync(join(root, `.golangci.${suffix}`)));
  return {
    setup: 'go mod download',
    test: 'go test ./...',
    ...(golangci ? { lint: 'golangci-lint run', fix: 'golangci-lint run --fix' } : { lint: 'go vet ./...' }),
  };
}

function detectCargo(root: string): ProjectCommands {
  const manifest = manifestText(root, 'Cargo.toml');
  if (manifest === undefined) return {};
  const scope = /^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : '';
  return {
    setup: 'cargo fetch',
    test: `cargo test${scope}`,
    lint: `cargo clippy${scope}`,
    fix: `cargo clippy${scope} --fix --allow-dirty --allow-staged`,
    leaves: ['target/'],
    // Maven would share the folder, and it runs the classes of sources that are gone.
    keep: existsSync(join(root, 'pom.xml')) ? [] : ['target/'],
    notes: existsSync(join(root, 'Cargo.lock'))
      ? []
      : ["If cargo writes a Cargo.lock here, commit or ignore it, or it will become part of a task's change."],
  };
}

function detectMake(root: string): ProjectCommands {
  const text = manifestText(root, 'GNUmakefile') ?? manifestText(root, 'makefile') ?? manifestText(root, 'Makefile');
  const rules = (text ?? '').match(/^\w[\w. -]*:(?!:*=)/gm) ?? [];
  const targets = new Set(rules.flatMap((rule) => rule.split(/[ :]/)));
  const first = (...names: string[]): string | undefined => {
    const name = names.find((name) => targets.has(name));
    return name && `make ${name}`;
  };
  return {
    // `make install` is left out, because by custom it installs the product on the machine.
    setup: first('setup', 'deps', 'bootstrap'),
    test: first('test', 'tests', 'check'),
    lint: first('lint'),
    fix: first('lint-fix', 'fix', 'format', 'fmt'),
  };
}
