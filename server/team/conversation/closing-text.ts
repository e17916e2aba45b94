/** Decides whether the text that ends a turn is posted, and to whom. */
import type { AgentEvent } from '../../harness/coding-agent.ts';
import type { HubMessage, HubRoom, HubTask } from '../../hub/client/model.ts';
import { findMentions } from './mentions.ts';
import { nextToAnswer, type Obligations } from './obligations.ts';

/** Follows one turn's events. */
export class ClosingText {
  /** How the agent has spoken since its latest incoming message and its last tool that is not Band's. */
  spoke: 'send_message' | 'no_reply' | undefined;
  private readonly blocks = new Map<string, string>();
  private readonly speakingCalls = new Map<string, 'send_message' | 'no_reply'>();

  /** What follows the last tool call. */
  get text(): string {
    return [...this.blocks.values()].join('\n\n').trim();
  }

  get blockIds(): string[] {
    return [...this.blocks.keys()];
  }

  observe(event: AgentEvent): void {
    if (event.type === 'text-delta') {
      this.blocks.set(event.blockId, (this.blocks.get(event.blockId) ?? '') + event.text);
    } else if (event.type === 'input-taken') {
      this.unsettle();
    } else if (event.type === 'tool-use') {
      this.blocks.clear();
      if (event.kind !== 'room') this.unsettle();
      else if (event.name === 'send_message' || event.name === 'no_reply') {
        this.speakingCalls.set(event.id, event.name);
      }
    } else if (event.type === 'tool-result' && !event.isError) {
      // A refused send told nobody anything, so only its result counts.
      this.spoke = this.speakingCalls.get(event.id) ?? this.spoke;
    }
  }

  private unsettle(): void {
    this.spoke = undefined;
    this.speakingCalls.clear();
  }
}

export interface ClosingContext {
  agentId: string;
  room: Pick<HubRoom, 'participants' | 'leadId' | 'ownerId'>;
  /** The messages of this turn. */
  incoming: Pick<HubMessage, 'sender' | 'question'>[];
  tasks: Pick<HubTask, 'status' | 'assignees'>[];
  obligations: Obligations;
}

export function closingRecipients(text: string, context: ClosingContext): string[] {
  const { agentId, room, incoming, tasks, obligations } = context;
  const others = room.participants.filter(({ id }) => id !== agentId);
  const present = others.map(({ id }) => id);

  const named = findMentions(text, others).flatMap(({ member, opens }) => (member && opens ? member.id : []));
  if (named.length > 0) return [...new Set(named)];
  if (agentId !== room.leadId) return [nextToAnswer(obligations, present) ?? room.leadId ?? room.ownerId];

  const heard = incoming.filter(({ sender }) => present.includes(sender.id));
  const personId = heard.findLast(({ sender }) => sender.kind === 'person')?.sender.id ?? room.ownerId;
  const isAtWork = (id: string): boolean =>
    tasks.some(({ status, assignees }) => status === 'in_progress' && assignees.some((one) => one.id === id));
  const waiting = heard.filter(
    ({ sender, question }) => sender.kind === 'agent' && (question || isAtWork(sender.id)),
  );
  return [...new Set([personId, ...waiting.map(({ sender }) => sender.id)])];
}
