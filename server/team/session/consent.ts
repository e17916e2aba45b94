/** Asks the owner before an agent takes a turn from anyone else. */
import type { Member } from '../../hub/client/model.ts';
import type { Asker } from '../approvals/approvals.ts';
import type { Seat } from '../services.ts';
import { idsOf } from './inbox.ts';

/** Afterwards the stranger's messages can be claimed, or have failed, or still wait if `signal` aborted. */
export async function seekConsent(
  seat: Seat,
  asker: Asker,
  stranger: Member,
  signal: AbortSignal,
): Promise<void> {
  const { hub, roomId, agentId, services } = seat;
  const request = { kind: 'consent', personId: stranger.id, personName: stranger.name } as const;
  const ending = await services.approvals.ask(asker, request, signal);
  if (ending.type === 'withdrawn') return;
  if (ending.answer.decision === 'allow') return seat.record.saveConsent(stranger.id);

  const refused = (await hub.listBacklog(roomId)).filter(
    ({ sender, receipts }) =>
      sender.ownerId === stranger.id &&
      receipts.some((one) => one.agentId === agentId && one.state !== 'failed'),
  );
  if (refused.length === 0) return;
  const reason = `${asker.agent.name}'s owner did not agree to it taking turns from ${stranger.name}.`;
  await hub.settle(roomId, { state: 'failed', messageIds: idsOf(refused), reason });
}
