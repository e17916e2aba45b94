/** Judges what a fault run left. It reads nothing itself. */
import type { Approval, Entry, MessageEntry } from '../../server/protocol/index.ts';
import { jobsAt, line, stages } from './conversation.ts';
import type { SeenProcess } from './processes.ts';

export interface Aftermath {
  jobs: number;
  /** What the person was shown or had confirmed along the way. */
  acknowledged: MessageEntry[];
  /** The whole room, read at the end. */
  timeline: Entry[];
  listedApprovals: Approval[];
  leftProcesses: SeenProcess[];
  /** Errors that the person met or the server logged, and that no fault excuses. */
  surprises: string[];
}

export function findBrokenPromises(aftermath: Aftermath): string[] {
  const { jobs, acknowledged, timeline, listedApprovals, leftProcesses, surprises } = aftermath;
  const messages = timeline.filter((entry) => entry.type === 'message');
  const stored = new Map(messages.map(({ id, text }) => [id, text]));
  const transcript = messages.map(({ text }) => text).join('\n');
  const problems = acknowledged
    .filter(({ id, text }) => stored.get(id) !== text)
    .map(({ text }) => `Lost after it was acknowledged: ${text}`);
  for (const stage of stages) {
    const said = jobsAt(stage, transcript);
    for (let job = 1; job <= jobs; job++) {
      const times = said.filter((one) => one === job).length;
      if (times !== 1) problems.push(`${times === 0 ? 'Never said' : 'Doubled'}: ${line(job, stage)}`);
    }
  }
  const shownApprovals = timeline.flatMap((entry) => (entry.type === 'approval' ? entry.approval : []));
  return [
    ...problems,
    ...messages
      .filter(({ receipts }) => receipts.some(({ state }) => state !== 'done'))
      .map(({ text }) => `Not dealt with: ${text}`),
    ...[...listedApprovals, ...shownApprovals]
      .filter(({ ending }) => ending === null)
      .map(({ summary }) => `Approval left waiting: ${summary}`),
    ...leftProcesses.map(({ pid, command }) => `Process left behind: ${pid} ${command.slice(0, 200)}`),
    ...surprises.map((surprise) => `Unexpected: ${surprise}`),
  ];
}
