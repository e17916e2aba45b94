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

/** The Agent SDK is not open source, so it stays out of the files that hold Band's own code. */
const agentSdkApart = {
  name: 'agent-sdk-apart',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^${AGENT_SDK}$`) }, () => ({
      path: './claude-agent-sdk.js',
      external: true,
    }));
  },
};

/** Each part of the product: what it owns in `dist`, and the esbuild options that produce it. */
export const parts = {
  terminal: {
    owns: ['band.js', 'terminal'],
    bundles: [
      {
        ...nodeModule,
        entryPoints: { band: 'client/terminal/main.ts' },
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
      {
        ...nodeModule,
        entryPoints: {
          'server/main': 'server/main.ts',
          'server/hub': 'server/hub-main.ts',
          'server/spelling-helper': 'server/spelling/helper.ts',
        },
        splitting: true,
        chunkNames: 'server/[name]-[hash]',
        external: ['libsql', 'pg-native'],
        plugins: [agentSdkApart],
      },
      {
        ...nodeModule,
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
      {
        ...node,
        format: 'cjs',
        entryPoints: { extension: 'client/vscode/extension.ts' },
        outExtension: { '.js': '.cjs' },
        external: ['vscode'],
        define: { 'import.meta.url': 'bandModuleUrl' },
        banner: {
          js: "'use strict';\nconst bandModuleUrl = require('node:url').pathToFileURL(__filename).href;",
        },
      },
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
