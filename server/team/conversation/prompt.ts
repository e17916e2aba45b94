/** Turns room text into what a model reads, so that no text can pose as another sender or as Band. */
import { randomBytes } from 'node:crypto';
import type { HubMessage, HubRoom, HubTask } from '../../hub/client/model.ts';
import { oneLine, roleTitles } from '../../protocol/index.ts';

const BRIEF_TASKS = 20;
const EXCERPT_CHARACTERS = 2000;

/** A note is Band's own words; whatever it holds from people or models goes through `quote`. */
export type PromptPart = { note: string } | { message: HubMessage; repeat?: boolean };

export function renderPrompt(parts: PromptPart[]): string {
  // A suffix that no sender has seen yet cannot be in their text.
  const suffix = randomBytes(4).toString('hex');
  const rendered = parts.map((part) => {
    if ('note' in part) return `<band-note-${suffix}>\n${defuse(part.note)}\n</band-note-${suffix}>`;
    const { sender, sequence, mentions, question, text, attachments } = part.message;
    const attributes = [
      `from=${attribute(sender.name)} kind="${sender.kind}"`,
      `to=${attribute(mentions.flatMap(({ name, wakes }) => (wakes ? name : [])).join(', '))}`,
      `number="${sequence}"`,
      ...(question ? ['question="true"'] : []),
      ...attachments.map(({ id, name }) => `attachment=${attribute(`${id} ${name}`)}`),
      ...(part.repeat ? ['repeat="true"'] : []),
    ];
    return `<band-message-${suffix} ${attributes.join(' ')}>\n${defuse(text)}\n</band-message-${suffix}>`;
  });
  return rendered.join('\n');
}

export function describeRoster(room: HubRoom, agentId: string): string {
  const ownOwnerId = room.participants.find(({ id }) => id === agentId)?.ownerId;
  const isShared = room.participants.some(({ ownerId }) => ownerId !== ownOwnerId);
  const lines = room.participants.map(({ id, name, kind, role, ownerId }) => {
    const owner = room.participants.find((one) => one.id === ownerId)?.name ?? 'someone else';
    const isForeign = isShared && kind === 'agent' && ownerId !== ownOwnerId;
    const traits = [
      kind === 'person' ? 'person' : role ? roleTitles[role] : 'agent',
      ...(id === room.leadId ? ['lead'] : []),
      ...(id === agentId ? ['you'] : []),
      ...(isShared && id === ownOwnerId ? ['your owner'] : []),
      ...(isForeign ? [`belongs to ${oneLine(owner, 130)}, works on another machine's files`] : []),
    ];
    return `- ${oneLine(name, 130)} (${traits.join(', ')})`;
  });
  return `In this room:\n${lines.join('\n')}`;
}

export function describeTask({ number, subject, status, assignees }: HubTask): string {
  const owners = assignees.map(({ name }) => name).join(', ') || 'unassigned';
  return `#${number} [${status}, ${owners}] ${quote(subject, 120)}`;
}

/** Who the agent is and where things stand, in a bounded size. */
export function describeSituation(room: HubRoom, agentId: string, tasks: HubTask[]): string {
  const self = room.participants.find(({ id }) => id === agentId);
  const isOwn = (task: HubTask): boolean => task.assignees.some(({ id }) => id === agentId);
  const open = tasks
    .filter(({ status }) => status !== 'completed' && status !== 'cancelled')
    .toSorted((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  return [
    `Your name is ${self?.name} and your role is ${roleTitles[self?.role ?? 'custom']}.`,
    describeRoster(room, agentId),
    open.length === 0 ? 'No task is open.' : 'Open tasks:',
    ...open.slice(0, BRIEF_TASKS).map((task) => `- ${describeTask(task)}`),
    ...(open.length > BRIEF_TASKS ? [`list_tasks has ${open.length - BRIEF_TASKS} more.`] : []),
  ].join('\n');
}

export function describeMemoryLoss(cause: 'not-resumed' | 'compacted', request?: HubMessage): string {
  return [
    cause === 'compacted'
      ? 'Your context was compacted. Your role and its rules still hold.'
      : 'Your earlier conversation in this room could not be resumed. Your role and its rules still hold.',
    ...(request ? [`The latest message from ${request.sender.name}: ${quote(request.text)}`] : []),
    'read_room has the whole conversation.',
  ].join('\n');
}

export function describeChangedSkills(names: string[]): string {
  return `These skills were edited, added or removed: ${names.join(', ')}. What you loaded of them no longer holds; load them again.`;
}

export function describeRepeat(alreadySent: HubMessage[]): string {
  const sent = alreadySent.map(
    ({ mentions, text }) => `- to ${mentions.map(({ name }) => name).join(', ')}: ${quote(text)}`,
  );
  return [
    'A message marked as a repeat was handed to you before, but that turn did not finish. ' +
      'Some of the work may be done: check before you redo any of it.',
    sent.length > 0
      ? 'You already sent these, and they arrived. Do not send them again:'
      : 'You sent nothing.',
    ...sent,
  ].join('\n');
}

export function quote(text: string, maximum = EXCERPT_CHARACTERS): string {
  return JSON.stringify(oneLine(text, maximum));
}

function attribute(value: string): string {
  return JSON.stringify(value).replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Breaks look-alikes of Band's tags, and of the tag that coding tools speak to their model in. */
function defuse(text: string): string {
  return text.replace(/<(?=[\s/]{0,8}(?:band[-_](?:message|note)|system[-_]reminder))/gi, '&lt;');
}
