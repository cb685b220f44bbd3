import { globMatcher } from '../../base/globs.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { isTestFile } from '../weakened-tests.ts';

/**
 * A new `test` file lowers nothing. New `configuration` can, as it may change how the old tests run. A `helper` has a
 * name that the code under test may have too.
 */
export type HarnessKind = 'test' | 'helper' | 'configuration';

/** What tests read and compare with. */
const isTestData = globMatcher([
  '**/{__snapshots__,__fixtures__,testdata,test-data,test_data,cypress}/**',
  '**/*.{snap,golden}',
  '**/*.{test-d,cy,e2e,e2e-spec}.{js,jsx,ts,tsx,mts}',
  '**/{test,tests}.{js,cjs,mjs,ts,py,sh}',
  '**/*.bats',
  '**/src/{testFixtures,integrationTest,it}/**',
]);

const HELPER = 'test{,-,_}{util,utils,Util,Utils,helper,helpers,Helper,Helpers,support,kit,lib}';
const isHelper = globMatcher([`**/{fixtures,snapshots,golden,e2e,specs,testing,${HELPER}}/**`, `**/{,*.}${HELPER}.*`]);

const isConfiguration = globMatcher(
  [
    // JavaScript and TypeScript
    '{jest,vitest,vite,playwright,cypress,ava,babel,eslint,prettier,stylelint,knip,xo}.{config,workspace,setup}*',
    '{karma.conf,setupTests}.*',
    '.{mocharc,nycrc,c8rc,taprc,babelrc,swcrc,eslintrc,oxlintrc,prettierrc,stylelintrc,npmrc,yarnrc}*',
    '.{eslint,prettier,stylelint}ignore',
    '{tsconfig,jsconfig,biome,knip,deno,turbo,nx,jasmine,node.config}*.{json,jsonc}',
    '{mocha.opts,bunfig.toml}',
    '__mocks__/**',
    // Python
    '{conftest,noxfile,sitecustomize,usercustomize}.py',
    '{,.}{pytest,tox,mypy,ruff}.{ini,toml}',
    '{.coveragerc,.flake8,.pylintrc,pylintrc,pyrightconfig.json,.pre-commit-config.yaml}',
    // Go and Rust
    '{.golangci.*,staticcheck.conf,go.work}',
    '{,.}{clippy,rustfmt,nextest}.toml',
    '.cargo/config{,.toml}',
    // Java
    '{mvnw,gradlew,gradle.properties,junit-platform.properties,testng.xml,checkstyle*.xml}',
    '{.mvn,buildSrc}/**',
    // Ruby, PHP and task runners
    '{.rspec,.rubocop*.yml,Rakefile,phpunit.xml*}',
    '{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Taskfile.yml,Taskfile.yaml}',
  ].map((glob) => `**/${glob}`),
);

/** Says of a project-relative path whether its name makes it harness. Manifests and scripts are found otherwise. */
export function harnessMatcher(
  config: Pick<Config, 'test_files' | 'harness'>,
): (path: string) => HarnessKind | undefined {
  const isListed = globMatcher(config.harness);
  return (path) => {
    if (path.startsWith('.state/')) return undefined;
    if (isConfiguration(path)) return 'configuration';
    if (isTestFile(path, config) || isTestData(path)) return 'test';
    if (isListed(path)) return 'configuration';
    return isHelper(path) ? 'helper' : undefined;
  };
}
