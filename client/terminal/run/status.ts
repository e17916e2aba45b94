/** Says in one line who is doing what. */
import type { Participant, RoomView, ToolEntry } from '../../../server/protocol/index.ts';
import { describeCall } from '../../../server/protocol/plain-text.ts';
import { printableLine } from '../show/text.ts';

export function describeActivity(view: RoomView): string {
  const activities = view.room.participants.flatMap((participant) => activityOf(participant, view) ?? []);
  const checks = view.entries
    .flatMap((entry) => (entry.type === 'checks' ? entry.results : []))
    .flatMap(({ state, command }) => (state === 'running' ? `Checking: ${command}` : []));
  return printableLine([...activities, ...checks].join(' · ') || 'Waiting for the team');
}

export function describeWaitForOwner({ name, owner }: Participant): string {
  return `${name} waits for ${owner ? `an answer from ${owner.name}` : 'your answer on the machine that runs it'}`;
}

function activityOf(participant: Participant, { entries }: RoomView): string | undefined {
  const { id, name, session, remote } = participant;
  if (remote?.state === 'needs-approval') return describeWaitForOwner(participant);
  if (remote?.state === 'starting' || remote?.state === 'working')
    return `${name} is ${remote.state} elsewhere`;
  if (session?.state === 'starting') return `${name} is starting`;
  if (session?.state === 'needs-approval') return `${name} waits for an answer`;
  if (session?.state !== 'working') return undefined;
  const tool = entries.findLast(
    (entry): entry is ToolEntry =>
      entry.type === 'tool' && entry.agent.id === id && entry.state === 'running',
  );
  if (tool) return `${name}: ${describeCall(tool)}`;
  const isWriting = entries.some(
    (entry) => entry.type === 'text' && entry.agent.id === id && entry.streaming,
  );
  return `${name} is ${isWriting ? 'writing' : 'thinking'}`;
}
