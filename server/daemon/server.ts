/** The running server: starts its parts in order, and stops them when asked or when nobody needs it. */
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { Accounts } from '../account/accounts.ts';
import { openLocalAccount, type Machine } from '../account/open-account.ts';
import { createEditorService } from '../editor/editor.ts';
import { hooksFolder } from '../harness/hooks/launcher.ts';
import { ProcessLedger } from '../harness/processes/ledger.ts';
import { connectPerson } from '../hub/client/connect.ts';
import { EMBEDDED_TIMING } from '../hub/client/timing.ts';
import { startEmbeddedHub } from '../hub/embedded.ts';
import { StayAwake } from '../power/stay-awake.ts';
import { Refusal, type Build } from '../protocol/index.ts';
import { SettingsFile } from '../settings/settings.ts';
import { MachineBudget } from '../team/budget/machine-budget.ts';
import { McpAuthorizations } from '../team/mcp/authorizations.ts';
import { Secrets } from '../team/secrets.ts';
import type { Home } from './home.ts';
import { tidyHome } from './housekeeping.ts';
import { listen } from './listener.ts';

/** The client that started the server must have time to connect, whatever the setting says. */
const FIRST_CLIENT_SECONDS = 10;

export interface ServerOptions {
  home: Home;
  build: Build;
  packagedSkills: string;
  log: (line: string) => void;
}

export interface RunningServer {
  stop(): Promise<void>;
  /** Resolves when everything is closed, whoever asked for it. */
  stopped: Promise<void>;
}

export async function startServer({
  home,
  build,
  packagedSkills,
  log,
}: ServerOptions): Promise<RunningServer> {
  const settings = new SettingsFile(home.settings);
  // The server must start with a broken settings file too, or `band config` could not mend it.
  const fileTransfer = (await settings.read().catch(() => undefined))?.hub.fileTransfer;
  const embedded = await startEmbeddedHub({ databasePath: home.hubDatabase, fileTransfer, log });
  const hub = connectPerson(embedded.url, embedded.personKey, { timing: EMBEDDED_TIMING });
  const processes = new ProcessLedger(home.processes);
  await processes.sweep();
  await rm(home.sessions, { recursive: true, force: true });
  const secrets = new Secrets(join(home.data, 'secrets.json'));
  const machine: Machine = {
    settings,
    processes,
    secrets,
    mcpAuthorizations: new McpAuthorizations(secrets, log),
    budget: new MachineBudget(settings, home.spendingDatabase),
    paths: {
      home: home.root,
      packagedSkills,
      sessions: home.sessions,
      denied: [home.data, home.run, home.settings, hooksFolder(home.root)],
    },
    log,
  };
  const local = await openLocalAccount(machine, home.data, { hub, hubUrl: embedded.url });
  const accounts = await Accounts.start(machine, home.data, local);

  const awake = new StayAwake(settings, log);
  accounts.events.on('sessions', () => awake.setSessionCount(accounts.sessionCount));

  const sockets = new Set<Socket>();
  let idleTimer: NodeJS.Timeout | undefined;
  let stopping: Promise<void> | undefined;
  let announceStop = (): void => undefined;
  const stopped = new Promise<void>((resolve) => (announceStop = resolve));

  const isIdle = (): boolean => sockets.size === 0 && accounts.sessionCount === 0;
  const stopWhenIdle = async (atLeastSeconds = 0): Promise<void> => {
    clearTimeout(idleTimer);
    if (!isIdle() || stopping) return;
    const seconds = await settings.read().then(
      ({ server }) => server.idleSeconds,
      () => FIRST_CLIENT_SECONDS,
    );
    clearTimeout(idleTimer);
    idleTimer = setTimeout(() => isIdle() && void stop(), Math.max(seconds, atLeastSeconds) * 1000).unref();
  };

  const stop = (): Promise<void> => {
    stopping ??= (async () => {
      await stopListening();
      await accounts.stopTeams();
      awake.setSessionCount(0);
    })().finally(() => setImmediate(() => void closeTheRest().finally(announceStop)));
    return stopping;
  };
  // This runs a moment later, so that the answer to `server/stop` goes out first.
  const closeTheRest = async (): Promise<void> => {
    for (const socket of sockets) socket.destroySoon();
    await accounts.dispose();
    await machine.budget.ledger.close();
    await embedded.close();
  };

  const serve = createEditorService(accounts, {
    build,
    status: () => ({
      pid: process.pid,
      build,
      home: home.root,
      hubUrl: accounts.current.standing().hubUrl,
      clients: sockets.size,
      sessions: accounts.sessionCount,
    }),
    async stop({ onlyIfIdle }) {
      if (onlyIfIdle && accounts.sessionCount > 0)
        throw new Refusal('busy', 'Agents are running. Stop them first.');
      await stop();
    },
  });
  const stopListening = await listen(home, (socket) => {
    sockets.add(socket);
    socket.once('close', () => {
      sockets.delete(socket);
      void stopWhenIdle();
    });
    serve(socket);
  });
  accounts.events.on('sessions', () => void stopWhenIdle());
  void stopWhenIdle(FIRST_CLIENT_SECONDS);
  void tidyHome(home, build);
  return { stop, stopped };
}
