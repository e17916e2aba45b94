/** What the suites on native code share: a scratch folder, programs whose lines they follow, and a compiler. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { findPackageRoot } from '../../../client/sdk/index.ts';

export const checkout = findPackageRoot();
export const doubles = join(checkout, 'test', 'integration', 'native', 'doubles');
const tsx = createRequire(join(checkout, 'package.json')).resolve('tsx');
export const run = promisify(execFile);

/** Call it inside `describe`. The folder, and what `start` started, go when the suite ends. */
export function useScratch(platforms: NodeJS.Platform[] = ['linux']) {
  const stops: (() => Promise<unknown>)[] = [];
  const scratch = {
    folder: '',
    environment: {} as Record<string, string | undefined>,
    /** Returns a function that waits for the program's next line. */
    start(program: string, words: string[]): () => Promise<string> {
      const child = spawn(program, words, { env: scratch.environment });
      const exited = once(child, 'exit');
      stops.unshift(() => (child.kill(), exited));
      let said = '';
      child.stderr.on('data', (text) => (said += text));
      const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
      return async () => {
        const line = await lines.next();
        if (line.done) throw new Error(`${program} ended. ${said}`);
        return line.value;
      };
    },
    /** Runs `code` in a process of its own, where `loaded` is a module of the checkout. Returns its output. */
    async evaluate(module: string, code: string, variables: Record<string, string> = {}): Promise<string> {
      const program = `import * as loaded from ${JSON.stringify(pathToFileURL(join(checkout, module)))}; ${code}`;
      const words = ['--import', tsx, '--input-type=module', '--eval', program];
      const env = { ...scratch.environment, ...variables };
      return (await run(process.execPath, words, { cwd: scratch.folder, env })).stdout;
    },
  };
  before(function () {
    if (!platforms.includes(process.platform)) this.skip();
    scratch.folder = mkdtempSync(join(tmpdir(), 'band-native-'));
    scratch.environment = { PATH: process.env.PATH, HOME: scratch.folder };
  });
  after(async () => {
    for (const stop of stops) await stop();
    if (scratch.folder) rmSync(scratch.folder, { recursive: true, force: true });
  });
  return scratch;
}

/** Compiles macOS sources on Linux, against whatever `words` put in place of Apple's frameworks. */
export async function compileAddon(output: string, words: string[]): Promise<void> {
  const headers = ['node-addon-api', 'node-api-headers/include'].map((path) => `-Inode_modules/${path}`);
  const flags = ['-std=gnu++17', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-DNAPI_CPP_EXCEPTIONS', ...headers];
  await run('g++', [...flags, '-o', output, ...words], { cwd: checkout });
}
