/** A sandbox with agents and an editor window, for tests of how a team behaves. */
import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { followRoom, type BandClient } from '../../client/sdk/index.ts';
import {
  addAgent,
  createRoom,
  openHost,
  sendMessage,
  waitForRoom,
  type ParamsOf,
  type RoomView,
} from '../../server/protocol/index.ts';
import { createBand, type Band } from './band.ts';
import type { ModelRequest } from './model/request.ts';
import type { SandboxOptions } from './sandbox.ts';

type AgentFields = ParamsOf<typeof addAgent>;

export const architect: AgentFields = { name: 'Architect', harness: 'claude-code', role: 'architect' };
export const engineer: AgentFields = { name: 'Engineer', harness: 'codex', role: 'engineer' };
export const consultant: AgentFields = { name: 'Consultant', harness: 'claude-code', role: 'consultant' };
export const harnesses = ['claude-code', 'codex'] as const;

export const ARCHITECT = 'You are Architect,';
export const ENGINEER = 'You are Engineer,';
export const CONSULTANT = 'You are Consultant,';

/** Call it inside `describe`: whatever the returned function makes is disposed of after each test. */
export function useTeams() {
  const made: Band[] = [];
  afterEach(() => Promise.all(made.splice(0).map((band) => band.dispose())));
  return async (agents: AgentFields[], options?: SandboxOptions) => {
    const band = await createBand(options);
    made.push(band);
    const client = await band.connect();
    for (const agent of agents) await client.request(addAgent, agent);
    return band;
  };
}

export async function openWindow(band: Band, host: Partial<ParamsOf<typeof openHost>> = {}) {
  const client = await band.connect();
  const { hostId } = await client.request(openHost, {
    kind: 'editor',
    folder: band.project.path,
    trusted: true,
    ...host,
  });
  return {
    client,
    hostId,
    start: async (text: string, more: Partial<ParamsOf<typeof createRoom>> = {}) => {
      const { room } = await client.request(createRoom, { text, ...more });
      return watchRoom(client, room.id);
    },
  };
}

export async function watchRoom(client: BandClient, roomId: string) {
  const changes = new EventEmitter();
  const followed = await followRoom(client, roomId, () => changes.emit('change'));
  const until = async <Found>(find: (view: RoomView) => Found | undefined | false) => {
    for (;;) {
      const found = find(followed.view);
      if (found) return found;
      await once(changes, 'change');
    }
  };
  const messages = () => followed.view.entries.filter((entry) => entry.type === 'message');
  return {
    id: roomId,
    until,
    messages,
    get view() {
      return followed.view;
    },
    /** Each message as `from → mentions: text`. */
    lines: () =>
      messages().map(({ from, mentions, text }) => `${from.name} → ${mentions.join(', ')}: ${text}`),
    notices: () => followed.view.entries.flatMap((entry) => (entry.type === 'notice' ? entry.text : [])),
    send: (text: string) => client.request(sendMessage, { roomId, text }),
    rest: (since = 0) => client.request(waitForRoom, { roomId, since }),
    approval: (summary: string) => until(({ approvals }) => approvals.find((one) => one.summary === summary)),
  };
}

/** The texts of the room messages in some model input, in order. */
function messagesIn(input: string): string[] {
  return [...input.matchAll(/<band-message-(\w+) [^>]*>\n([^]*?)\n<\/band-message-\1>/g)].map(
    (match) => match[2]!,
  );
}

export function heardBy({ latestInput }: ModelRequest): string[] {
  return messagesIn(latestInput);
}

/** A shell command that runs until released, and says which process it and its coding tool are. */
export function longCommand(band: Band) {
  const [pidFile, releaseFile] = [join(band.root, 'command.pid'), join(band.root, 'command.release')];
  const program =
    `fs.writeFileSync("${pidFile}.new", String(process.pid)); fs.renameSync("${pidFile}.new", "${pidFile}"); ` +
    `process.on("SIGTERM", () => {}); ` +
    `fs.watch("${band.root}", () => fs.existsSync("${releaseFile}") && process.exit()); ` +
    `fs.existsSync("${releaseFile}") && process.exit()`;
  return {
    text: `node -e '${program}'`,
    releaseFile,
    async started(): Promise<number> {
      const watcher = watch(band.root);
      while (!existsSync(pidFile)) await once(watcher, 'change');
      watcher.close();
      return Number(readFileSync(pidFile, 'utf8'));
    },
  };
}
