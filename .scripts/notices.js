/** Writes THIRD-PARTY-NOTICES.md from what the bundles hold. With `--check`, fails instead if it is stale. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { AGENT_SDK, bundleOptions, parts, root } from './bundles.js';

const AGENT_SDK_FILE = 'dist/server/claude-agent-sdk.cjs';

const path = join(root, 'THIRD-PARTY-NOTICES.md');
const notices = render(await findBundledPackages());
if (!process.argv.includes('--check')) fs.writeFileSync(path, notices);
else if (!fs.existsSync(path) || fs.readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== notices) {
  console.error('THIRD-PARTY-NOTICES.md does not match the bundles. Run: node .scripts/notices.js');
  process.exitCode = 1;
}

async function findBundledPackages() {
  const bundles = bundleOptions(Object.keys(parts), { metafile: true });
  const results = await Promise.all(bundles.map((options) => esbuild.build(options)));
  // Its headers are compiled into the addons.
  const folders = new Set(['node_modules/node-addon-api']);
  for (const [output, { inputs }] of results.flatMap(({ metafile }) => Object.entries(metafile.outputs))) {
    for (const [input, { bytesInOutput }] of Object.entries(inputs)) {
      const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
      if (!folder || bytesInOutput === 0) continue;
      if (folder.endsWith(AGENT_SDK) && output !== AGENT_SDK_FILE) {
        throw new Error(`${input} was bundled into ${output}. Import only "${AGENT_SDK}" itself.`);
      }
      folders.add(folder);
    }
  }
  const packages = new Map([...folders].map(readPackage).map((each) => [each.title, each]));
  return [...packages.keys()].sort().map((title) => packages.get(title));
}

function readPackage(folder) {
  const read = (file) => fs.readFileSync(join(root, folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const entries = fs.readdirSync(join(root, folder)).sort();
  const textsOf = (pattern) =>
    entries.filter((file) => pattern.test(file)).map((file) => read(file).replaceAll('\r\n', '\n').trim());
  const texts = textsOf(/^(licen[cs]e|copying|notice)/i);
  // Some packages keep their terms as the last section of their README.
  if (texts.length === 0)
    texts.push(...textsOf(/^readme/i).flatMap((text) => text.split(/^#+ *licen[cs]e *$/im).slice(1, 2)));
  if (texts.length === 0) throw new Error(`${folder} has no licence text, so its terms cannot be passed on.`);
  return {
    title: `${name} ${version}`,
    licence: name === AGENT_SDK ? 'Proprietary' : license,
    texts: texts.map((text) => text.trim()),
  };
}

function render(packages) {
  const rows = packages.map(({ title, licence }) => `| ${title} | ${licence} |`);
  const sections = packages.map(
    ({ title, texts }) => `## ${title}\n\n${texts.map((text) => `~~~~text\n${text}\n~~~~\n`).join('\n')}`,
  );
  return `# Third-party notices

Band's own code is under the MIT licence in \`LICENSE\`. Its bundles also hold the packages below, each under its own terms.
\`node .scripts/notices.js\` writes this file.

**The Claude Agent SDK (\`${AGENT_SDK}\`) is proprietary.** Band's licence does not cover it: its use is
subject to Anthropic's legal agreements, which its notice below links to. It is kept in a file of its own,
\`${AGENT_SDK_FILE}\`, with the libraries that Anthropic built into it. The coding tools themselves are
not part of Band.

| Package | Licence |
|---|---|
${rows.join('\n')}

${sections.join('\n')}`;
}
