/** An agent's line to a hub, in either dialect: calls that wait, and the pushes that wake or steer it. */
import * as z from 'zod';
import type { ControlHint, WatchEnd } from './hub.ts';
import { Line } from './line.ts';
import { Patience } from './patience.ts';
import type { Timing } from './timing.ts';

const REMEMBERED_HINTS = 1000;

const Control = z.object({
  mode: z.enum(['stop', 'play', 'interrupt']),
  room_id: z.string().nullish(),
  correlation_id: z.string().nullish(),
});

export class AgentLine extends Line {
  readonly patience: Patience;
  private readonly controlListeners: ((hint: ControlHint) => void)[] = [];
  private readonly seenHints = new Set<string>();

  constructor(url: string, apiKey: string, timing?: Timing) {
    const patience = new Patience();
    super(url, apiKey, 'agent', { patience, timing });
    this.patience = patience;
  }

  onControl(listener: (hint: ControlHint) => void): void {
    this.controlListeners.push(listener);
  }

  watch(
    wake: (roomId: string) => void,
    onEnd?: WatchEnd,
    onJoined?: (roomId: string) => void,
  ): Promise<void> {
    return this.follow({
      ownTopics: ['agent_control', 'agent_rooms'],
      roomTopics: ['chat_room'],
      onJoined(roomId) {
        onJoined?.(roomId);
        wake(roomId);
      },
      // Hints are not replayed, and this one prompts the read that a missed one would have.
      onReconnected: () => this.hint({ mode: 'play' }),
      onPush: ({ event, id, payload }) => {
        if (event === 'message_created') wake(id);
        else if (event === 'agent.control') this.receiveControl(payload);
      },
      onEnd,
    });
  }

  /** A mode that only a newer hub knows is ignored. */
  private receiveControl(payload: unknown): void {
    const control = Control.safeParse(payload).data;
    if (!control) return;
    const { mode, room_id: roomId, correlation_id: correlationId } = control;
    if (correlationId) {
      // One request can be about several rooms.
      const identity = JSON.stringify([correlationId, mode, roomId ?? null]);
      if (this.seenHints.has(identity)) return;
      const [oldest = ''] = this.seenHints.add(identity);
      if (this.seenHints.size > REMEMBERED_HINTS) this.seenHints.delete(oldest);
    }
    this.hint({ mode, ...(roomId && { roomId }) });
  }

  private hint(hint: ControlHint): void {
    for (const listener of this.controlListeners) listener(hint);
  }
}
