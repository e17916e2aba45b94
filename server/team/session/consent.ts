/** Asks the owner before an agent takes a turn from anyone else. */
import type { HubMessage, Member } from '../../hub/client/model.ts';
import { errorMessage } from '../../protocol/index.ts';
import type { Asker } from '../approvals/approvals.ts';
import type { Seat } from '../services.ts';
import { idsOf, NO_CONSENT } from './inbox.ts';

/** The questions that one session has open: at most one about each person. */
export class ConsentQuestions {
  private readonly open = new Map<string, Promise<void>>();

  constructor(
    private readonly seat: Seat,
    private readonly signal: AbortSignal,
    private readonly session: { wake(): void; changed(): void },
  ) {}

  get isAnyOpen(): boolean {
    return this.open.size > 0;
  }

  ask(asker: Asker, stranger: Member): void {
    if (this.open.has(stranger.id)) return;
    const question = seekConsent(this.seat, asker, stranger, this.signal)
      .then(
        () => this.session.wake(),
        (error: unknown) => this.seat.services.log(`Consent was not settled: ${errorMessage(error)}`),
      )
      .finally(() => {
        this.open.delete(stranger.id);
        this.session.changed();
      });
    this.open.set(stranger.id, question);
  }

  async ended(): Promise<void> {
    await Promise.all(this.open.values());
  }
}

/** Afterwards the stranger's messages can be claimed, or have failed, or still wait if `signal` aborted. */
async function seekConsent(seat: Seat, asker: Asker, stranger: Member, signal: AbortSignal): Promise<void> {
  const { hub, roomId, record, services } = seat;
  // A claim that was under way during an earlier answer reports the same stranger again.
  if ((await record.consentedPeople()).includes(stranger.id)) return;
  if ((await openMessagesFrom(seat, stranger)).length === 0) return;

  const request = { kind: 'consent', personId: stranger.id, personName: stranger.name } as const;
  const ending = await services.approvals.ask(asker, request, signal);
  if (ending.type === 'withdrawn') return;
  if (ending.answer.decision === 'allow') return record.saveConsent(stranger.id);

  const messageIds = idsOf(await openMessagesFrom(seat, stranger));
  const reason = `${asker.agent.name}${NO_CONSENT}${stranger.name}.`;
  if (messageIds.length > 0) await hub.settle(roomId, { state: 'failed', messageIds, reason });
}

async function openMessagesFrom({ hub, roomId, agentId }: Seat, stranger: Member): Promise<HubMessage[]> {
  return (await hub.listBacklog(roomId)).filter(
    ({ sender, receipts }) =>
      sender.ownerId === stranger.id &&
      receipts.some((one) => one.agentId === agentId && one.state !== 'failed'),
  );
}
