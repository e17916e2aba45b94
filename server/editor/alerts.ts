/** Chooses which window tells the person of an approval, a mention or a stall, and whether any does. */
import { HubError } from '../hub/client/hub.ts';
import type { HubMessage } from '../hub/client/model.ts';
import { errorMessage, oneLine, type Alert } from '../protocol/index.ts';
import type { Settings } from '../settings/settings.ts';
import type { Host } from '../team/crew.ts';
import type { Team } from '../team/team.ts';
import type { RoomFeed } from './rooms/feed.ts';

const MENTION_BURST = 3;
const MENTION_PERIOD_MS = 30_000;
const EXCERPT_CHARACTERS = 160;
const ATTENTION_CHARACTERS = 300;

interface Attention {
  focused: boolean;
  roomId: string | null;
}

interface AlertedWindow extends Attention {
  send: (alert: Alert) => void;
  /** The waiting approvals that it has been told of, or has had on screen. */
  known: Set<string>;
}

export class Alerts {
  private readonly windows = new Map<Host, AlertedWindow>();
  /** The window that had the focus last. When it closes, no other takes over until it gains the focus. */
  private presenter: Host | undefined;
  private mentionTimes: number[] = [];

  constructor(
    private readonly team: Team,
    private readonly feed: RoomFeed,
  ) {
    // A room changes when an approval starts to wait, and when one passes to a new host.
    team.events.on('changed', (roomId) => this.report(this.announceApprovals(roomId)));
    team.services.approvals.events.on('changed', ({ id, ending }) => {
      if (ending) for (const { known } of this.windows.values()) known.delete(id);
    });
    team.events.on('moved', (roomId, text) => {
      const host = team.hosting.crewOf(roomId)?.host;
      if (host) this.windows.get(host)?.send({ type: 'interrupted', roomId, text });
    });
    team.events.on('attention', (roomId, text) => this.report(this.callAttention(roomId, text)));
    feed.events.on('message', (message) => this.report(this.announceMention(message)));
  }

  /** A terminal shows everything as it comes, and needs no alert. */
  async join(host: Host, send: (alert: Alert) => void): Promise<void> {
    if (host.kind === 'terminal' || this.windows.has(host)) return;
    this.windows.set(host, { send, focused: false, roomId: null, known: new Set() });
    await this.feed.watch().catch((error: unknown) => {
      // A window must open when the sign-in has expired, or it could not offer a new one.
      if (!(error instanceof HubError && error.status === 401)) throw error;
    });
    for (const crew of this.team.hosting.allCrews()) await this.announceApprovals(crew.roomId);
    const missed = await this.team.records.takeMissedApprovals(host.folder);
    if (missed.length === 0 || !(await this.isOn('approvals'))) return;
    for (const { roomId, agentName } of missed) {
      const text = `${agentName} was waiting for your approval when it was interrupted. Start the chat again to go on.`;
      send({ type: 'interrupted', roomId, text });
    }
  }

  leave(host: Host): void {
    this.windows.delete(host);
    if (this.presenter === host) this.presenter = undefined;
  }

  attend(host: Host, attention: Attention): void {
    const window = this.windows.get(host);
    if (!window) return;
    Object.assign(window, attention);
    if (attention.focused) this.presenter = host;
  }

  private async announceApprovals(roomId: string): Promise<void> {
    const host = this.team.hosting.crewOf(roomId)?.host;
    const window = host && this.windows.get(host);
    if (!window) return;
    const fresh = this.team.services.approvals.waiting(roomId).filter(({ id }) => !window.known.has(id));
    for (const { id } of fresh) window.known.add(id);
    if (fresh.length === 0 || (window.focused && window.roomId === roomId) || !(await this.isOn('approvals')))
      return;
    for (const { id, agent, summary } of fresh.filter(({ id }) => window.known.has(id))) {
      window.send({ type: 'approval', roomId, approvalId: id, text: `${agent.name} asks: ${summary}` });
    }
  }

  private async callAttention(roomId: string, text: string): Promise<void> {
    const host = this.team.hosting.crewOf(roomId)?.host;
    const window = host && this.windows.get(host);
    if (!window || (window.focused && window.roomId === roomId) || !(await this.isOn('attention'))) return;
    window.send({ type: 'attention', roomId, text: oneLine(text, ATTENTION_CHARACTERS) });
  }

  private async announceMention({
    type,
    roomId,
    sequence,
    sender,
    mentions,
    text,
  }: HubMessage): Promise<void> {
    const personId = this.team.services.person.id;
    if (type !== 'text' || !mentions.some(({ id, wakes }) => id === personId && wakes)) return;
    const window = this.presenter && this.windows.get(this.presenter);
    if (!window || window.roomId === roomId || !(await this.isOn('mentions'))) return;
    const now = Date.now();
    this.mentionTimes = this.mentionTimes.filter((at) => now - at < MENTION_PERIOD_MS);
    if (this.mentionTimes.length >= MENTION_BURST) return;
    this.mentionTimes.push(now);
    window.send({
      type: 'mention',
      roomId,
      sequence,
      text: `${sender.name}: ${oneLine(text, EXCERPT_CHARACTERS)}`,
    });
  }

  /** A broken settings file is no reason to let an agent wait unnoticed. */
  private async isOn(kind: keyof Settings['notifications']): Promise<boolean> {
    const settings = await this.team.services.settings.read().catch(() => undefined);
    return settings?.notifications[kind] ?? true;
  }

  private report(work: Promise<void>): void {
    work.catch((error: unknown) => this.team.services.log(`An alert was not sent: ${errorMessage(error)}`));
  }
}
