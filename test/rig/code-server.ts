/** A real VS Code workbench, served by code-server inside a sandbox, with Band installed from its VSIX. */
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findPackageRoot } from '../../client/sdk/index.ts';
import { requireProgram } from './prerequisite.ts';
import { RunningCommand } from './running-command.ts';
import type { Sandbox } from './sandbox.ts';
import { testCache } from './tools.ts';

const run = promisify(execFile);
const prefix = process.env.BAND_TEST_CODE_SERVER || join(testCache, 'code-server');

const quietWorkbench = {
  'workbench.startupEditor': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoUpdate': false,
  'extensions.autoCheckUpdates': false,
  'chat.disableAIFeatures': true,
  'workbench.editor.useModal': 'off',
  'git.enabled': false,
  // Without a graphics card, whatever moves keeps a core busy.
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
};

export interface CodeServerOptions {
  /** With true, folders are untrusted until the person trusts them. */
  workspaceTrust?: boolean;
  settings?: Record<string, unknown>;
  /** A second extension, installed beside Band. `source` is CommonJS. */
  extension?: { manifest: object; source: string };
}

export interface CodeServer {
  url: string;
  /** Ends code-server and its extension hosts. Band's server is not among them. */
  stop(): Promise<void>;
}

/** Call from `before(function () { … })`. Skips the suite when code-server is missing. */
export function requireCodeServer(suite: Mocha.Context): void {
  requireProgram(suite, {
    names: [join(prefix, 'bin', 'code-server')],
    install: `Install it with "micromamba create --yes --prefix ${prefix} --channel conda-forge code-server".`,
  });
}

let installed: Promise<string> | undefined;

/** Packs what is in `dist` and installs it, once for each test process. Returns that folder of extensions. */
function installOnce(install: (vsix: string, extensions: string) => Promise<unknown>): Promise<string> {
  return (installed ??= (async () => {
    const folder = fs.mkdtempSync(join(tmpdir(), 'band-'));
    process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
    const [vsix, extensions] = [join(folder, 'band.vsix'), join(folder, 'extensions')];
    await run(process.execPath, [join(findPackageRoot(), '.scripts', 'package.js'), '--out', vsix]);
    await install(vsix, extensions);
    return extensions;
  })());
}

export async function startCodeServer(sandbox: Sandbox, options: CodeServerOptions): Promise<CodeServer> {
  const data = join(sandbox.root, 'code-server');
  fs.mkdirSync(join(data, 'User'), { recursive: true });
  fs.writeFileSync(
    join(data, 'User', 'settings.json'),
    JSON.stringify({ ...quietWorkbench, ...options.settings }),
  );

  // Not the `code-server` script, which takes whichever Node is on PATH.
  const node = join(prefix, 'bin', 'node');
  const entry = join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');
  const extensions = join(data, 'extensions');
  const base = [entry, '--user-data-dir', data];
  // As when started from a terminal. Otherwise VS Code asks a login shell, whose profile replaces the sandbox's PATH.
  const env = { ...sandbox.environment, VSCODE_CLI: '1', EXTENSIONS_GALLERY: '{}' };
  const place = { cwd: sandbox.root, env };
  const install = (vsix: string, into: string) =>
    run(node, [...base, '--extensions-dir', into, '--install-extension', vsix], place);
  fs.cpSync(await installOnce(install), extensions, { recursive: true });
  if (options.extension) await install(await packOther(sandbox.root, options.extension), extensions);

  const flags = [
    `--extensions-dir=${extensions}`,
    '--auth=none',
    '--bind-addr=127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-getting-started-override',
    ...(options.workspaceTrust ? [] : ['--disable-workspace-trust']),
  ];
  const server = new RunningCommand([node, ...base, ...flags], { ...place, detached: true });
  const stop = async () => {
    const { pid, exitCode, signalCode } = server.child;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
    await server.finished;
  };
  try {
    const line = await server.waitForLine(/HTTP server listening on/);
    return { url: line.slice(line.indexOf('http://')).trim(), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function packOther(root: string, { manifest, source }: NonNullable<CodeServerOptions['extension']>) {
  const [cwd, packagePath] = [join(root, 'other-extension'), join(root, 'other.vsix')];
  const basics = {
    name: 'other',
    publisher: 'tests',
    version: '1.0.0',
    main: 'main.js',
    activationEvents: [],
  };
  fs.mkdirSync(cwd);
  fs.writeFileSync(
    join(cwd, 'package.json'),
    JSON.stringify({ ...basics, engines: { vscode: '^1.106.0' }, ...manifest }),
  );
  fs.writeFileSync(join(cwd, 'main.js'), source);
  fs.writeFileSync(join(cwd, '.vscodeignore'), '');
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}
