/** The built product in a sandbox: the `band` command, SDK clients, and the server that they start. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  type BandClient,
  connect,
  type ConnectOptions,
  findPackageRoot,
  stopRunningServer,
} from '../../client/sdk/index.ts';
import { readServerRecord } from '../../client/sdk/server-socket.ts';
import { type CommandResult, RunningCommand } from './running-command.ts';
import { createSandbox, type Sandbox, type SandboxOptions } from './sandbox.ts';

export type { CommandResult, JsonLine, RunningCommand } from './running-command.ts';

export interface CommandOptions {
  /** The project by default. */
  cwd?: string;
  /** Laid over the sandbox's; undefined removes a variable. */
  environment?: Record<string, string | undefined>;
  /** Another copy of the product, from `copyPackage`. */
  packageRoot?: string;
}

export interface Band extends Sandbox {
  /** The sandbox's own copy of `dist` and `skills`, so that a rebuild cannot replace its server in mid-test. */
  packageRoot: string;
  /** Runs `band` to its end. */
  run(words: string[], options?: CommandOptions & { input?: string | Buffer }): Promise<CommandResult>;
  /** Starts `band` with pipes, and leaves its standard input open. */
  start(words: string[], options?: CommandOptions): RunningCommand;
  /** Starts `band` on a pseudo-terminal, through util-linux's `script`. Both its streams arrive as `stdout`. */
  startOnTerminal(words: string[], options?: CommandOptions): RunningCommand;
  connect(options?: ConnectOptions): Promise<BandClient>;
  serverPid(): Promise<number>;
  /** `kill -9` of the server. Returns once it has stopped answering. */
  killServer(): Promise<void>;
  /** Ends the commands, clients and server, then the sandbox. */
  dispose(): Promise<void>;
}

/** Uses what is in `dist`: after changing the product, run `npm run build`. */
export async function createBand(options?: SandboxOptions): Promise<Band> {
  const sandbox = await createSandbox(options);
  const packageRoot = copyPackage(join(sandbox.root, 'package'));
  const commands: RunningCommand[] = [];
  const clients: BandClient[] = [];
  const homes = new Set([sandbox.bandHome]);

  const commandLine = (words: string[], options?: CommandOptions) => [
    process.execPath,
    join(options?.packageRoot ?? packageRoot, 'dist', 'band.cjs'),
    ...words,
  ];
  const launch = (words: string[], { cwd = sandbox.project.path, environment }: CommandOptions = {}) => {
    if (environment?.BAND_HOME) homes.add(environment.BAND_HOME);
    const command = new RunningCommand(words, { cwd, env: { ...sandbox.environment, ...environment } });
    commands.push(command);
    return command;
  };

  const band: Band = {
    ...sandbox,
    packageRoot,
    start: (words, options) => launch(commandLine(words, options), options),
    run(words, options) {
      const command = band.start(words, options);
      command.end(options?.input);
      return command.finished;
    },
    startOnTerminal(words, options) {
      const quoted = commandLine(words, options).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
      const line = `stty columns 100 rows 40; exec ${quoted.join(' ')}`;
      return launch(['script', '--quiet', '--return', '--command', line, '/dev/null'], {
        ...options,
        environment: { TERM: 'xterm-256color', ...options?.environment },
      });
    },
    async connect(options) {
      const client = await connect({ packageRoot, environment: sandbox.environment, ...options });
      clients.push(client);
      return client;
    },
    async serverPid() {
      const record = await readServerRecord(sandbox.bandHome);
      if (!record) throw new Error('No server has recorded itself in the sandbox.');
      return record.pid;
    },
    async killServer() {
      // The connection also proves that the recorded process is still this sandbox's server.
      const witness = await band.connect({ start: false });
      const closed = new Promise<void>((resolve) => witness.onClose(resolve));
      process.kill(await band.serverPid(), 'SIGKILL');
      await closed;
    },
    async dispose() {
      for (const client of clients) client.close();
      for (const command of commands) command.signal('SIGKILL');
      await Promise.all(commands.map(({ finished }) => finished));
      try {
        for (const home of homes) await stopRunningServer({ home, environment: sandbox.environment });
      } finally {
        await sandbox.dispose();
      }
    },
  };
  return band;
}

/** Copies the built product to a new folder. With `builtAt`, the copy passes for an older or a newer build. */
export function copyPackage(folder: string, builtAt?: number): string {
  const checkout = findPackageRoot();
  for (const path of [
    'package.json',
    'skills',
    'dist/build.json',
    'dist/band.cjs',
    'dist/terminal',
    'dist/server',
    'dist/ui',
  ]) {
    fs.cpSync(join(checkout, path), join(folder, path), { recursive: true });
  }
  fs.symlinkSync(join(checkout, 'node_modules'), join(folder, 'node_modules'), 'junction');
  if (builtAt !== undefined) {
    const path = join(folder, 'dist', 'build.json');
    fs.writeFileSync(path, JSON.stringify({ ...JSON.parse(fs.readFileSync(path, 'utf8')), builtAt }));
  }
  return folder;
}
