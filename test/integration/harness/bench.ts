/** What the adapter suites share: agents in a sandbox, their approvals and processes, and readers for events. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import type {
  AgentEvent,
  CodingAgent,
  CodingAgentOptions,
  RoomTool,
} from '../../../server/harness/coding-agent.ts';
import { createCodingAgent } from '../../../server/harness/create-coding-agent.ts';
import { ProcessLedger, type OwnedProcess } from '../../../server/harness/processes/ledger.ts';
import type { ApprovalRequest } from '../../../server/protocol/approval-request.ts';
import * as z from 'zod';
import { harnessTitles, type Harness } from '../../../server/protocol/vocabulary.ts';
import type { Step } from '../../rig/model/steps.ts';
import { createSandbox, type Sandbox, type SandboxOptions } from '../../rig/sandbox.ts';
import { allTools } from '../../rig/tools.ts';

export const marker = 'You are Engineer,';

export interface Bench extends Sandbox {
  processes: WatchedLedger;
  /** What reached the person, oldest first. */
  asked: ApprovalRequest[];
  /** At the `ask` step, with a person who allows everything, unless the options say otherwise. */
  agent(options?: Partial<CodingAgentOptions>): CodingAgent;
  /** Scripts the model, runs one turn to its end and checks the shape of the stream. */
  turn(agent: CodingAgent, steps: Step[], prompt?: string): Promise<AgentEvent[]>;
  /** Writes a file below the sandbox's root and returns its path. */
  put(file: string, content: string): string;
  /** Adds top-level keys to the person's own settings for Oh My Pi or OpenCode. */
  addSettings(settings: object): void;
  longCommand(): Promise<LongCommand>;
}

/** A command that runs until the test lets it finish. It needs loopback, so use it at the `full` step. */
export interface LongCommand {
  command: string;
  started: Promise<unknown>;
  /** Resolves when the command's process is gone. */
  gone: Promise<unknown>;
  finish(): Promise<void>;
}

class WatchedLedger extends ProcessLedger {
  readonly spawned: OwnedProcess[] = [];

  override spawn(...details: Parameters<ProcessLedger['spawn']>): OwnedProcess {
    const owned = super.spawn(...details);
    this.spawned.push(owned);
    return owned;
  }

  get running(): OwnedProcess[] {
    return this.spawned.filter(
      ({ child }) => child.pid && child.exitCode === null && child.signalCode === null,
    );
  }

  async killTool(): Promise<void> {
    const [tool] = this.running;
    assert.ok(tool, 'no tool is running');
    tool.child.kill('SIGKILL');
    await tool.exited;
  }
}

/** One part of what `CodingAgent` promises, as a suite for each of the five tools. */
export function describeContract(
  subject: string,
  define: (type: Harness, open: ReturnType<typeof useBench>) => void,
): void {
  for (const type of allTools) {
    describe(`${harnessTitles[type]} as a CodingAgent: ${subject}`, () => define(type, useBench(type)));
  }
}

export function speaksAcp(type: Harness): boolean {
  return type !== 'claude-code' && type !== 'codex';
}

/** Call inside `describe`. Whatever a test opens with the returned function is closed after it. */
export function useBench(type: Harness): (options?: SandboxOptions) => Promise<Bench> {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  return async (sandboxOptions) => {
    const sandbox = await createSandbox({ tools: [type], ...sandboxOptions });
    cleanUps.push(() => sandbox.dispose());
    const processes = new WatchedLedger(join(sandbox.bandHome, 'processes'));
    const asked: ApprovalRequest[] = [];
    return {
      ...sandbox,
      processes,
      asked,
      agent(options = {}) {
        const agent = createCodingAgent({
          type,
          folder: sandbox.project.path,
          environment: sandbox.environment,
          permission: 'ask',
          roleText: `${marker} who implements.`,
          processes,
          ...options,
          async approve(request, signal) {
            asked.push(request);
            return options.approve?.(request, signal) ?? { allow: true };
          },
        });
        cleanUps.push(() => agent.close());
        return agent;
      },
      turn(agent, steps, prompt = 'Do the task.') {
        sandbox.model.script(marker, steps);
        return collect(agent.runSession(prompt));
      },
      put(file, content) {
        const path = join(sandbox.root, file);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
        return path;
      },
      addSettings(settings) {
        const file = join(
          sandbox.home,
          type === 'omp' ? '.omp/agent/config.yml' : '.config/opencode/opencode.json',
        );
        writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...settings }));
      },
      async longCommand() {
        const server = createServer().listen(0, '127.0.0.1');
        cleanUps.push(() => server.close());
        await once(server, 'listening');
        const { port } = server.address() as AddressInfo;
        const started = once(server, 'connection').then(([socket]: Socket[]) => socket!.resume());
        return {
          command: `node -e "require('net').connect(${port}, '127.0.0.1').resume()"`,
          started,
          gone: started.then(
            (socket) => new Promise((resolve) => socket.on('error', resolve).on('close', resolve)),
          ),
          finish: async () => void (await started).end(),
        };
      },
    };
  };
}

/** Reads a turn to its end, calling `onEvent` on the way, and checks the rules that every stream keeps. */
export async function collect(
  stream: AsyncIterable<AgentEvent>,
  onEvent?: (event: AgentEvent) => unknown,
): Promise<AgentEvent[]> {
  const events: AgentEvent[] = [];
  for await (const event of stream) {
    events.push(event);
    await onEvent?.(event);
  }
  assert.equal(events.at(-1), only(events, 'session-result'));
  assert.equal(ofType(events, 'error').length, outcomeOf(events) === 'failed' ? 1 : 0);
  return events;
}

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

export function ofType<Type extends AgentEvent['type']>(events: AgentEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

export function only<Type extends AgentEvent['type']>(events: AgentEvent[], type: Type): EventOf<Type> {
  const found = ofType(events, type);
  assert.equal(found.length, 1, `expected one ${type} in ${JSON.stringify(events, null, 1)}`);
  return found[0]!;
}

export function outcomeOf(events: AgentEvent[]): string {
  return only(events, 'session-result').outcome;
}

/** Each block's whole text. */
export function blocksOf(events: AgentEvent[]): string[] {
  const blocks = new Map<string, string>();
  for (const { blockId, text } of ofType(events, 'text-delta'))
    blocks.set(blockId, (blocks.get(blockId) ?? '') + text);
  return [...blocks.values()];
}

export function sendMessageTool(sent: string[]): RoomTool {
  const input = z.object({ content: z.string() });
  const tool: RoomTool<typeof input> = {
    name: 'send_message',
    description: 'Says something in the room.',
    input,
    async run({ content }) {
      if (content === '') throw new Error('A message cannot be empty.');
      sent.push(content);
      return `Stored as message ${sent.length}.`;
    },
  };
  return tool;
}
