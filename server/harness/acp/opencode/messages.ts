/** Reads OpenCode's own record of a turn. ACP gives only the last request's tokens, and no error's status. */
import * as z from 'zod';
import type { Driver } from '../profile.ts';
import type { Turn } from '../turn.ts';
import type { SidePort } from './side-port.ts';

const Message = z.object({
  info: z.object({
    id: z.string(),
    time: z.object({ created: z.number() }),
    /** True for the model's summary of a compacted conversation. */
    summary: z.unknown().optional(),
    providerID: z.string().optional(),
    modelID: z.string().optional(),
    cost: z.number().optional(),
    tokens: z
      .object({
        input: z.number(),
        output: z.number(),
        reasoning: z.number(),
        cache: z.object({ read: z.number(), write: z.number() }),
      })
      .optional(),
    error: z
      .object({ data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }) })
      .optional(),
  }),
});

/** `next` is when a failed request will be tried again. */
const Statuses = z.record(
  z.string(),
  z.object({ message: z.string().optional(), next: z.number().optional() }),
);

const statusIntervalMs = 2000;
/** OpenCode waits in silence for as long as a provider asks, which can be days. */
const longestWaitMs = 60_000;

/** Enough to reach back past a compaction and a few joined texts. The turn's end reads them all. */
const recentMessages = 8;

interface MessageFollower extends Required<Pick<Driver, 'watch' | 'isModelText'>> {
  /** For just before a model request, when those before it are complete. Never fails. */
  countRequests: (turn: Turn) => Promise<void>;
}

export function followMessages(sidePort: SidePort): MessageFollower {
  let messagesPath = '';
  let began = 0;
  const counted = new Set<string>();
  let latest = { id: '', isSummary: false };

  async function checkForLongWait(turn: Turn, sessionId: string): Promise<void> {
    const { message, next = 0 } = (await sidePort.get('/session/status', Statuses))[sessionId] ?? {};
    if (message && next - Date.now() > longestWaitMs) turn.giveUp({ message, status: 429 });
  }

  /** Resolves to the turn's messages that were read. */
  async function count(turn: Turn, limit?: number): Promise<z.infer<typeof Message>['info'][]> {
    const messages = await sidePort.get(messagesPath, z.array(Message), limit);
    const ofTurn = messages.map(({ info }) => info).filter(({ time }) => time.created >= began);
    for (const { id, tokens, cost, providerID, modelID } of ofTurn) {
      if (!tokens || counted.has(id)) continue;
      const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
      const outputTokens = tokens.output + tokens.reasoning;
      // A request's message is made before the request, with no tokens yet.
      if (inputTokens + outputTokens > 0) counted.add(id);
      const model = `${providerID}/${modelID}`;
      turn.meter.count({
        model,
        inputTokens,
        cachedInputTokens: tokens.cache.read,
        outputTokens,
        costUsd: cost,
      });
    }
    return ofTurn;
  }

  return {
    async countRequests(turn) {
      await count(turn, recentMessages).catch(() => undefined);
    },

    watch(turn, sessionId) {
      began = Date.now();
      counted.clear();
      messagesPath = `/session/${encodeURIComponent(sessionId)}/message`;
      const timer = setInterval(
        () => void checkForLongWait(turn, sessionId).catch(() => undefined),
        statusIntervalMs,
      );
      return async () => {
        clearInterval(timer);
        const { message, statusCode } = (await count(turn)).at(-1)?.error?.data ?? {};
        if (message && statusCode) turn.modelError ??= { message, status: statusCode };
      };
    },

    /** A compaction's summary is streamed like an answer. */
    async isModelText(_text, messageId, turn) {
      if (messageId && messageId !== latest.id) {
        const path = `${messagesPath}/${encodeURIComponent(messageId)}`;
        const message = await sidePort.get(path, Message).catch(() => undefined);
        latest = { id: messageId, isSummary: message?.info.summary === true };
        if (latest.isSummary) turn.events.push({ type: 'context-compacted' });
      }
      return !latest.isSummary;
    },
  };
}
