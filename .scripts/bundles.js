/** What Band is built into. Imports only Node built-ins, because it is read before anything is installed. */
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** A change below any of these makes `dist` stale. Skills count, since a server copies them once per build. */
export const sources = [
  'client',
  'server',
  'native',
  'binding.gyp',
  'skills',
  '.scripts',
  'package.json',
  'package-lock.json',
];

export const AGENT_SDK = '@anthropic-ai/claude-agent-sdk';

const node = {
  platform: 'node',
  target: 'node20',
  // The UMD build hides its imports from bundlers.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

const nodeModule = {
  ...node,
  format: 'esm',
  // Bundled CommonJS libraries call `require` for Node's built-ins.
  banner: {
    js: "import { createRequire as bandCreateRequire } from 'node:module';\nconst require = bandCreateRequire(import.meta.url);",
  },
};

const commonJs = {
  ...node,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'bandModuleUrl' },
  banner: {
    js: "'use strict';\nconst bandModuleUrl = require('node:url').pathToFileURL(__filename).href;",
  },
};

/** Leaves an import out of the bundle, as one of the file at `path`. */
const apart = (filter, path) => ({
  name: 'apart',
  setup: (build) => build.onResolve({ filter }, () => ({ path, external: true })),
});

/** The Agent SDK is not open source, so it stays out of the files that hold Band's own code. */
const agentSdkApart = apart(new RegExp(`^${AGENT_SDK}$`), './claude-agent-sdk.cjs');

/** esbuild leaves regular expressions as they are, and one wide character makes V8 hold two bytes for each. */
const asciiOnly = {
  name: 'ascii-only',
  setup(build) {
    const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    build.onEnd(({ outputFiles }) => {
      for (const file of outputFiles)
        file.contents = Buffer.from(file.text.replace(/[\x80-\uffff]/g, escape));
    });
  },
};

/** Each part of the product: what it owns in `dist`, and the esbuild options that produce it. */
export const parts = {
  terminal: {
    owns: ['band.cjs', 'terminal'],
    bundles: [
      // One CommonJS file, so that `band notify` needs neither a chunk nor Node's module loader.
      {
        ...commonJs,
        entryPoints: { band: 'client/terminal/main.ts' },
        plugins: [apart(/^\.\/command-line\.ts$/, './terminal/command-line.js')],
      },
      {
        ...nodeModule,
        entryPoints: { 'terminal/command-line': 'client/terminal/command-line.ts' },
        splitting: true,
        chunkNames: 'terminal/[name]-[hash]',
      },
    ],
  },
  sdk: {
    owns: ['sdk.js', 'types'],
    bundles: [{ ...nodeModule, entryPoints: { sdk: 'client/sdk/index.ts' } }],
  },
  server: {
    owns: ['server'],
    bundles: [
      { ...commonJs, entryPoints: { 'server/main': 'server/loader.ts' }, sourcemap: false },
      // Node 20 can cache the code of a script, but not of a module. A script has no `import()` there.
      {
        ...commonJs,
        entryPoints: { 'server/server': 'server/main.ts' },
        supported: { 'dynamic-import': false },
        // The source stays in memory. Names stay too, for the stack traces in the log.
        minifyWhitespace: true,
        minifySyntax: true,
        lineLimit: 500,
        external: ['libsql'],
        plugins: [agentSdkApart, asciiOnly],
      },
      {
        ...nodeModule,
        entryPoints: {
          'server/hub': 'server/hub-main.ts',
          'server/spelling-helper': 'server/spelling/helper.ts',
        },
        splitting: true,
        chunkNames: 'server/[name]-[hash]',
        external: ['libsql', 'pg-native'],
        plugins: [agentSdkApart],
      },
      {
        ...commonJs,
        entryPoints: { 'server/claude-agent-sdk': AGENT_SDK },
        minify: true,
        legalComments: 'inline',
        sourcemap: false,
      },
      // Claude Code waits for this around every tool call, and Node starts CommonJS sooner.
      {
        ...node,
        format: 'cjs',
        entryPoints: { 'server/notify': 'server/harness/hooks/notify.ts' },
        outExtension: { '.js': '.cjs' },
        sourcemap: false,
      },
    ],
  },
  extension: {
    owns: ['extension.cjs'],
    bundles: [
      { ...commonJs, entryPoints: { extension: 'client/vscode/extension.ts' }, external: ['vscode'] },
    ],
  },
  ui: {
    owns: ['ui'],
    bundles: [
      {
        platform: 'browser',
        format: 'iife',
        target: 'es2023',
        entryPoints: {
          'ui/main': 'client/ui/main.tsx',
          'ui/browser-theme': 'client/ui/styles/browser-theme.css',
          'ui/icon': 'client/vscode/media/icon.png',
        },
        jsx: 'automatic',
        jsxImportSource: 'preact',
        loader: { '.ttf': 'file', '.png': 'copy' },
        assetNames: 'ui/[name]',
        minify: true,
      },
    ],
  },
};

/** The complete options for the named parts. Nothing is written: the caller gets the files. */
export function bundleOptions(names, overrides = {}) {
  return names
    .flatMap((name) => parts[name].bundles)
    .map((options) => ({
      absWorkingDir: root,
      outdir: 'dist',
      bundle: true,
      write: false,
      logLevel: 'warning',
      ...overrides,
      ...options,
    }));
}
