import { readFileSync, rmSync } from 'node:fs';
import { extname, isAbsolute, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Loader, type Plugin } from 'esbuild';

/** Code that finds files beside itself must still find them from the bundle. */
const ownAddresses: Plugin = {
  name: 'own-addresses',
  setup(bundler) {
    bundler.onLoad({ filter: /\.tsx?$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/(?<!made\()\bimport\.meta\.url\b/g, () =>
        JSON.stringify(pathToFileURL(path).href),
      ),
      loader: extname(path).slice(1) as Loader,
    }));
  },
};

/** Most tests load these, and Node takes a third of a second to find their many files. */
const BUNDLED = /^(yaml|execa|jsonc-parser|smol-toml|picomatch|diff|fastest-levenshtein|@secretlint\/.*)$/;

const otherPackagesApart: Plugin = {
  name: 'other-packages-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w@]/ }, ({ path, importer }) =>
      isAbsolute(path) || BUNDLED.test(path) || importer.includes('node_modules') ? undefined : { external: true },
    );
  },
};

/** Compiles the tests once, and returns the files to run. Under tsx, each would spend most of a second on that. */
export async function bundleTests(folder: string, files: readonly string[]): Promise<string[]> {
  const outdir = join(folder, '..', '.test-build');
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: [...files],
    outbase: folder,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: { js: "import { createRequire as made } from 'node:module'; const require = made(import.meta.url);" },
    keepNames: true,
    plugins: [ownAddresses, otherPackagesApart],
    logLevel: 'error',
  });
  return files.map((file) => join(outdir, relative(folder, file).replace(/\.ts$/, '.js')));
}
