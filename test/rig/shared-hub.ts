/** The built `band hub` in a temporary home: one replica, or several on PostgreSQL behind a balancer. */
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { copyPackage } from './band.ts';
import { createDatabase, type TestDatabase } from './postgres.ts';
import { type CommandResult, RunningCommand } from './running-command.ts';

export interface SharedHubOptions {
  /** PostgreSQL by default with several replicas. A suite that uses it calls `requirePostgres` first. */
  database?: 'sqlite' | 'postgres';
  replicas?: number;
  provider?: { issuer: string; clientId: string };
  /** The port of `url`; a free one by default. */
  port?: number;
  /** More options for each replica. */
  words?: string[];
}

export interface Replica {
  url: string;
  /** The present process. Its log is `stderr`. */
  command: RunningCommand;
  /** `kill -9`, unless another signal is named. Returns once the process has ended. */
  kill(signal?: NodeJS.Signals): Promise<CommandResult>;
  /** Kills it if it runs, and starts it on the same port. */
  restart(): Promise<void>;
}

export interface SharedHub {
  url: string;
  replicas: Replica[];
  /** The hub's `BAND_HOME`. */
  home: string;
  /** The copy of the product that it runs from. */
  packageRoot: string;
  postgres: TestDatabase | undefined;
  addUser(name: string): Promise<{ id: string; apiKey: string }>;
  /** Starts `band hub …` on the same database. */
  start(words: string[]): RunningCommand;
  dispose(): Promise<void>;
}

/** Uses what is in `dist`: after changing the product, run `npm run build`. */
export async function startSharedHub(options: SharedHubOptions = {}): Promise<SharedHub> {
  const { replicas: count = 1, database = count > 1 ? 'postgres' : 'sqlite', provider, port = 0 } = options;
  const postgres = database === 'postgres' ? await createDatabase() : undefined;
  const root = mkdtempSync(join(tmpdir(), 'band-hub-'));
  const home = join(root, 'band');
  const packageRoot = copyPackage(join(root, 'package'));
  const program = join(packageRoot, 'dist', 'band.cjs');
  const env = { HOME: root, BAND_HOME: home, ...(postgres && { BAND_HUB_DATABASE: postgres.url }) };
  const commands: RunningCommand[] = [];
  const replicas: Replica[] = [];
  const balancer = count > 1 ? await startBalancer(port, replicas) : undefined;

  const start = (words: string[]) => {
    const command = new RunningCommand([process.execPath, program, 'hub', ...words], { cwd: root, env });
    commands.push(command);
    return command;
  };
  const serve = async (ownPort: number | string) => {
    const command = start([
      '--json',
      `--port=${ownPort}`,
      ...(provider ? ['--oidc-issuer', provider.issuer, '--oidc-client-id', provider.clientId] : []),
      ...(options.words ?? []),
    ]);
    return { command, url: JSON.parse(await command.waitForLine(/"url"/)).url as string };
  };
  const startReplica = async () => {
    const replica: Replica = {
      ...(await serve(balancer ? 0 : port)),
      kill(signal = 'SIGKILL') {
        replica.command.signal(signal);
        return replica.command.finished;
      },
      async restart() {
        await replica.kill();
        replica.command = (await serve(new URL(replica.url).port)).command;
      },
    };
    return replica;
  };
  const dispose = async () => {
    balancer?.close();
    for (const command of commands) command.signal('SIGKILL');
    await Promise.all(commands.map(({ finished }) => finished));
    await postgres?.drop();
    rmSync(root, { recursive: true, force: true });
  };

  try {
    replicas.push(...(await Promise.all(Array.from({ length: count }, startReplica))));
  } catch (error) {
    await dispose();
    throw error;
  }
  return {
    url: (balancer ?? replicas[0]!).url,
    replicas,
    home,
    packageRoot,
    postgres,
    start,
    dispose,
    async addUser(name) {
      const { code, stdout, stderr } = await start(['add-user', name, '--json']).finished;
      if (code !== 0) throw new Error(`band hub add-user failed: ${stderr}`);
      return JSON.parse(stdout);
    },
  };
}

/** Gives each connection to the next replica that takes it. */
async function startBalancer(port: number, replicas: Replica[]) {
  const clients = new Set<Socket>();
  let turn = 0;
  const pass = async (client: Socket) => {
    const first = turn++;
    for (let offset = 0; offset < replicas.length; offset++) {
      const { url } = replicas[(first + offset) % replicas.length]!;
      const upstream = connect({ port: Number(new URL(url).port), host: '127.0.0.1', noDelay: true });
      if (!(await once(upstream, 'connect').catch(() => undefined))) continue;
      if (client.destroyed) return void upstream.destroy();
      upstream.on('error', () => client.destroy());
      client.on('close', () => upstream.destroy());
      return void client.pipe(upstream).pipe(client);
    }
    client.destroy();
  };
  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client.on('error', () => {}).on('close', () => clients.delete(client)));
    void pass(client);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
