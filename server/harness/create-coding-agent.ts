/** Makes the `CodingAgent` for a harness, with the permission ladder between the tool and the person. */
import { harnessTitles, type Harness } from '../protocol/vocabulary.ts';
import { HarnessError, type CodingAgent, type CodingAgentOptions } from './coding-agent.ts';
import { decide } from './permissions.ts';
import { hideServerSecrets } from './server-secrets.ts';

type Adapter = (options: CodingAgentOptions) => CodingAgent;

const acpAdapter = async (): Promise<Adapter> => (await import('./acp/agent.ts')).createAcpAgent;

const adapters: Record<Harness, () => Promise<Adapter>> = {
  'claude-code': async () => (await import('./claude-code/agent.ts')).createClaudeCodeAgent,
  codex: async () => (await import('./codex/agent.ts')).createCodexAgent,
  copilot: acpAdapter,
  omp: acpAdapter,
  opencode: acpAdapter,
};

/** Loads and starts nothing until the agent is used. */
export function createCodingAgent(options: CodingAgentOptions): CodingAgent {
  const hide = (text: string): string => hideServerSecrets(text, options.mcpServers);
  const log = (line: string): void => options.log?.(hide(line));
  let loading: Promise<CodingAgent | HarnessError> | undefined;
  const load = (): Promise<CodingAgent | HarnessError> =>
    (loading ??= adapters[options.type]().then(
      (create) => create({ ...options, log, approve: withLadder(options) }),
      (error: unknown) =>
        new HarnessError(
          'crashed',
          `Band could not load its ${harnessTitles[options.type]} adapter (${String(error)}). Install Band again.`,
        ),
    ));

  // Each method awaits the same promise just once, so calls reach the adapter in the order they were made.
  return {
    async start(sessionId) {
      const adapter = await load();
      if (adapter instanceof HarnessError) throw adapter;
      return adapter.start(sessionId).catch((error: unknown) => {
        throw error instanceof HarnessError ? new HarnessError(error.reason, hide(error.message)) : error;
      });
    },
    async *runSession(prompt, sessionId) {
      const adapter = await load();
      if (!(adapter instanceof HarnessError)) {
        for await (const event of adapter.runSession(prompt, sessionId))
          yield event.type === 'error' ? { ...event, message: hide(event.message) } : event;
        return;
      }
      yield { type: 'error', reason: adapter.reason, message: adapter.message };
      const usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };
      yield { type: 'session-result', outcome: 'failed', usage };
    },
    async join(text) {
      const adapter = await loading;
      return adapter !== undefined && !(adapter instanceof HarnessError) && adapter.join(text);
    },
    async holdsWrites() {
      const adapter = await loading;
      return !(adapter instanceof HarnessError) && (await adapter?.holdsWrites?.()) === true;
    },
    async abort() {
      const adapter = await loading;
      if (!(adapter instanceof HarnessError)) await adapter?.abort();
    },
    async close() {
      const adapter = await loading;
      if (!(adapter instanceof HarnessError)) await adapter?.close();
    },
  };
}

function withLadder(options: CodingAgentOptions): CodingAgentOptions['approve'] {
  return async (request, signal) => {
    const verdict = decide(options.permission, options.folder, request);
    if (verdict === 'allow') return { allow: true };
    if (verdict === 'deny') {
      return { allow: false, reason: 'You are read-only: you cannot change files or run commands.' };
    }
    try {
      return await options.approve(request, signal);
    } catch (error) {
      options.log?.(`An approval failed: ${String(error)}`);
      return { allow: false, reason: 'Band could not ask the person, so this is not allowed.' };
    }
  };
}
