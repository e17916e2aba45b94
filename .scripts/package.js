/** Packs what is in `dist` as a VS Code extension: `node .scripts/package.js [--out FILE] [--target PLATFORM]`. */
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { addonNames } from './addons.js';
import { root } from './bundles.js';

const contents = [
  'dist/band.cjs',
  'dist/build.json',
  'dist/extension.cjs',
  'dist/server',
  'dist/terminal',
  'dist/ui',
  'skills',
  'docs',
  'client/vscode/media',
  'README.md',
  'LICENSE',
  'THIRD-PARTY-NOTICES.md',
];
/** These describe the npm package, and name files that the extension leaves out. */
const npmOnly = [
  'bin',
  'exports',
  'files',
  'scripts',
  'dependencies',
  'devDependencies',
  'optionalDependencies',
];

const manifest = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
const { values } = parseArgs({ options: { out: { type: 'string' }, target: { type: 'string' } } });
const { target } = values;
const packagePath = values.out
  ? resolve(values.out)
  : join(root, `${[manifest.name, target, manifest.version].filter(Boolean).join('-')}.vsix`);

// A package for one platform promises that platform's addons, and they are compiled only for this machine.
const thisPlatform = `${process.platform}-${process.arch}`;
if (target !== undefined && target !== thisPlatform) {
  console.error(`This machine builds for ${thisPlatform}. Pack "${target}" on a machine of that kind.`);
  process.exit(1);
}
const addons = target ? addonNames.map((name) => `dist/server/native/${name}.node`) : [];

const missing = [...contents, ...addons].filter((path) => !fs.existsSync(join(root, path)));
if (missing.length > 0) {
  console.error(`Cannot pack without ${missing.join(', ')}. "npm run package" builds first.`);
  process.exit(1);
}

const staging = fs.mkdtempSync(join(tmpdir(), 'band-vsix-'));
try {
  for (const path of contents) {
    fs.cpSync(join(root, path), join(staging, path), {
      recursive: true,
      filter: (source) => !source.endsWith('.map'),
    });
  }
  for (const key of npmOnly) delete manifest[key];
  fs.writeFileSync(join(staging, 'package.json'), JSON.stringify(manifest, null, 2));
  fs.writeFileSync(join(staging, 'README.md'), withoutRelativeLinks(join(staging, 'README.md')));
  // Without one, vsce warns that the package may hold more than was meant.
  fs.writeFileSync(join(staging, '.vscodeignore'), '');
  fs.mkdirSync(dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: staging, packagePath, target, dependencies: false, allowMissingRepository: true });
} finally {
  fs.rmSync(staging, { recursive: true, force: true });
}

/** The extension's page can show only web addresses, so pictures from the checkout go, and links keep their words. */
function withoutRelativeLinks(path) {
  return fs
    .readFileSync(path, 'utf8')
    .replace(/<img\s[^>]*src="(?!https:)[^>]*>|!\[[^\]]*\]\((?!https:)[^)]*\)/g, '')
    .replace(/\[([^\]]*)\]\((?!https?:|mailto:|#)[^)]*\)/g, '$1');
}
