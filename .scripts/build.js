/** Bundles Band into `dist`: `node .scripts/build.js [--watch] [--addons] [part…]`. With no part named, builds all. */
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { addons, forgetAddons } from './addons.js';
import { bundleOptions, parts, root } from './bundles.js';
import { declarations } from './declarations.js';
import { prepare } from './prepare.js';

if (process.env.npm_lifecycle_event === 'prepare' && !prepare()) process.exit();
// Only now is it sure to be installed.
const esbuild = await import('esbuild');

const dist = join(root, 'dist');
const { values, positionals } = parseArgs({
  // `--addons` compiles the addons afresh, and fails without them.
  options: { watch: { type: 'boolean' }, addons: { type: 'boolean' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(parts);

const unknown = names.find((name) => !Object.hasOwn(parts, name));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from ${Object.keys(parts).join(', ')}.`);
  process.exit(2);
}
if (values.addons) forgetAddons();
await (values.watch ? watch() : buildOnce());

async function buildOnce() {
  const startedAt = new Date();
  const results = await Promise.allSettled(bundleOptions(names).map((options) => esbuild.build(options)));
  const failure = results.find(({ status }) => status === 'rejected');
  if (!failure) {
    const files = results.flatMap(({ value }) => value.outputFiles);
    publish(names.includes('sdk') ? [...files, ...declarations()] : files, startedAt);
  } else if (failure.reason.errors) {
    // esbuild has printed them.
    process.exitCode = 1;
  } else throw failure.reason;
}

/** An editor's task can wait for the lines "Build started" and "Build finished". */
async function watch() {
  const bundles = bundleOptions(names, { sourcemap: true });
  const latest = bundles.map(() => ({ running: true, files: undefined }));
  const isAtRest = () => latest.every(({ running }) => !running);
  let startedAt = new Date();
  console.error('Build started');

  const publisher = (bundle) => ({
    name: 'publish',
    setup(build) {
      build.onStart(() => {
        if (isAtRest()) {
          startedAt = new Date();
          console.error('Build started');
        }
        bundle.running = true;
      });
      build.onEnd(({ errors, outputFiles }) => {
        Object.assign(bundle, { running: false, files: errors.length === 0 ? outputFiles : undefined });
        if (!isAtRest()) return;
        const files = latest.flatMap((each) => each.files);
        if (!files.includes(undefined)) publish(files, startedAt);
        console.error('Build finished');
      });
    },
  });
  for (const [index, options] of bundles.entries()) {
    const plugins = [...(options.plugins ?? []), publisher(latest[index])];
    await (await esbuild.context({ ...options, plugins })).watch();
  }
}

/** Fills a folder of its own and swaps it in, so that nothing ever runs from half a build. */
function publish(files, startedAt) {
  fs.mkdirSync(join(root, 'build'), { recursive: true });
  const workspace = fs.mkdtempSync(join(root, 'build', 'dist-'));
  const next = join(workspace, 'next');
  try {
    for (const { path, contents, text } of [...files, ...addonFiles()]) {
      const target = join(next, relative(dist, path));
      fs.mkdirSync(dirname(target), { recursive: true });
      fs.writeFileSync(target, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    }
    // A source that was saved during the build must count as newer than it.
    for (const entry of fs.readdirSync(next)) fs.utimesSync(join(next, entry), startedAt, startedAt);
    keepOtherParts(next);
    const { version } = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
    fs.writeFileSync(join(next, 'build.json'), `${JSON.stringify({ version, builtAt: Date.now() })}\n`);
    swapIn(next, workspace);
  } finally {
    fs.rmSync(workspace, { recursive: true, force: true });
  }
}

function addonFiles() {
  if (!names.includes('server')) return [];
  const { files, problem } = addons();
  if (problem)
    console.error(`Band was built without its native addons: ${problem}. "band doctor" says what is off.`);
  if (problem && values.addons) process.exitCode = 1;
  return files;
}

function keepOtherParts(next) {
  const others = Object.entries(parts).flatMap(([name, { owns }]) => (names.includes(name) ? [] : owns));
  for (const entry of others.filter((each) => fs.existsSync(join(dist, each)))) {
    const { atime, mtime } = fs.statSync(join(dist, entry));
    fs.cpSync(join(dist, entry), join(next, entry), { recursive: true });
    fs.utimesSync(join(next, entry), atime, mtime);
  }
}

function swapIn(next, workspace) {
  for (let attempt = 1; ; attempt++) {
    try {
      if (fs.existsSync(dist)) fs.renameSync(dist, join(workspace, `previous-${attempt}`));
      fs.renameSync(next, dist);
      return;
    } catch (error) {
      // Another build may have swapped between the two steps.
      if (attempt === 5) throw error;
    }
  }
}
