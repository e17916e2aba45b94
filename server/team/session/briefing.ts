/** Works out what a session must be told beside its messages: each thing once, and again once forgotten. */
import type { HubMessage, HubRoom } from '../../hub/client/model.ts';
import { errorMessage } from '../../protocol/index.ts';
import {
  describeChangedSkills,
  describeMemoryLoss,
  describeRepeat,
  describeRoster,
  describeSituation,
  type PromptPart,
} from '../conversation/prompt.ts';
import type { Seat } from '../services.ts';
import { isRepeat } from './inbox.ts';

const PAGE = 100;
const SENT_SHOWN = 20;

type Occasion = 'start' | 'not-resumed' | 'compacted';

export interface Delivery {
  parts: PromptPart[];
  /** What an unfinished try at these messages sent. */
  sent: HubMessage[];
  lastSequence: number;
  /** To be called once the tool has taken the parts. */
  told: () => void;
  /** The id of the newest of Band's notes in it. */
  noteId: string | undefined;
}

export class Briefing {
  /** Those of the present Start, as digests by name. */
  skills: Record<string, string> = {};
  /** Saves a warm tool's turn a second reading of the room. */
  justRead: HubRoom | undefined;
  private owed: Occasion | undefined;
  private toldRoster: string | undefined;
  /** Those that the running turn has been given. */
  private toldNotes: string[] = [];
  private mayHaveNotes = false;

  constructor(private readonly seat: Seat) {}

  owe(occasion: Occasion): void {
    if (occasion !== 'start' || this.owed === undefined) this.owed = occasion;
  }

  get isOwed(): boolean {
    return this.owed !== undefined || this.mayHaveNotes;
  }

  expectNote(): void {
    this.mayHaveNotes = true;
  }

  /** A turn that failed may never have shown its notes to the model, so they come again. */
  async endTurn({ heard }: { heard: boolean }): Promise<void> {
    const told = this.toldNotes.splice(0);
    if (heard) await this.seat.work.notes.remove(told);
  }

  async prepare(messages: HubMessage[], unfinishedAfter: number | null): Promise<Delivery> {
    const { hub, roomId, agentId, record, services, work } = this.seat;
    const { skills } = this;
    const occasion = this.owed;
    const room = this.justRead ?? (await hub.getRoom(roomId));
    this.justRead = undefined;
    const roster = describeRoster(room, agentId);
    const notes: string[] = [];
    if (occasion && occasion !== 'start')
      notes.push(describeMemoryLoss(occasion, await this.latestRequest(messages)));
    if (occasion) notes.push(describeSituation(room, agentId, await hub.listTasks(roomId)));
    else if (roster !== this.toldRoster) notes.push(roster);
    // A resumed conversation still holds the text of each skill that it loaded before.
    const known = occasion === 'start' ? ((await record.skills()) ?? skills) : skills;
    const changed = Object.keys({ ...known, ...skills }).filter((name) => known[name] !== skills[name]);
    if (changed.length > 0) notes.push(describeChangedSkills(changed));

    const repeats = messages.some((message) => isRepeat(message, agentId));
    const sent = repeats ? await this.sentByEarlierTries(messages, unfinishedAfter) : [];
    if (repeats) notes.push(describeRepeat(sent.slice(-SENT_SHOWN)));
    this.mayHaveNotes = false;
    const stored = (await work.notes.pending(agentId)).filter(({ id }) => !this.toldNotes.includes(id));
    notes.push(...stored.map(({ text }) => text));

    return {
      parts: [
        ...(notes.length > 0 ? [{ note: notes.join('\n\n') }] : []),
        ...messages.map((message) => ({ message, repeat: isRepeat(message, agentId) })),
      ],
      sent,
      lastSequence: room.lastSequence,
      noteId: stored.at(-1)?.id,
      told: () => {
        this.toldNotes.push(...stored.map(({ id }) => id));
        this.toldRoster = roster;
        if (occasion) record.saveSkills(skills).catch((error: unknown) => services.log(errorMessage(error)));
        if (this.owed === occasion) this.owed = undefined;
      },
    };
  }

  /** The newest earlier message that woke this agent from a person, or else from anyone. */
  private async latestRequest(delivering: HubMessage[]): Promise<HubMessage | undefined> {
    const { hub, roomId, agentId } = this.seat;
    const { messages } = await hub.listMessages(roomId, { before: delivering[0]?.sequence, limit: PAGE });
    const heard = messages.filter(({ receipts }) =>
      receipts.some((receipt) => receipt.agentId === agentId && receipt.attempts > 0),
    );
    return heard.findLast(({ sender }) => sender.kind === 'person') ?? heard.at(-1);
  }

  private async sentByEarlierTries(messages: HubMessage[], after: number | null): Promise<HubMessage[]> {
    const { leftOver = [] } = await this.seat.record.obligations();
    const spans = [
      ...leftOver.filter(({ messageIds }) => messages.some(({ id }) => messageIds.includes(id))),
      ...(after === null ? [] : [{ after, upTo: Infinity }]),
    ];
    if (spans.length === 0) return [];
    const sent = await this.sentAfter(Math.min(...spans.map((span) => span.after)));
    return sent.filter(({ sequence }) =>
      spans.some((span) => sequence > span.after && sequence <= span.upTo),
    );
  }

  private async sentAfter(sequence: number): Promise<HubMessage[]> {
    const { hub, roomId, agentId } = this.seat;
    const sent: HubMessage[] = [];
    for (let after: number | undefined = sequence; after !== undefined;) {
      const { messages, hasMore } = await hub.listMessages(roomId, { after, limit: PAGE });
      sent.push(...messages.filter(({ sender, type }) => type === 'text' && sender.id === agentId));
      after = hasMore ? messages.at(-1)?.sequence : undefined;
    }
    return sent;
  }
}
