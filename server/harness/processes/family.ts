/** Finds and ends one tool process and everything that it started. */
import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessIdentity, ProcessTable, RunningProcess } from './process-table.ts';

export interface Family {
  marker: string;
  /** The tool's own process, if its start time could be read. */
  root?: ProcessIdentity;
  /** The tool's pid, given only while it is certain that nothing else has had that pid since. */
  leader?: number;
}

const politeMs = 1500;
const giveUpMs = 10_000;

/** False when something outlived SIGKILL, as a process of another user or one stuck in the kernel can. */
export async function endFamily(table: ProcessTable, family: Family): Promise<boolean> {
  // A member stays known after its parent dies, which may be the only thing that tied it to the family.
  const known = new Set(family.root ? [keyOf(family.root)] : []);
  const asked = new Set<string>();
  let began: number | undefined;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 2, 200)) {
    const members = findMembers(await table.list(), family, known);
    if (members.length === 0) return true;
    began ??= performance.now();
    const elapsedMs = performance.now() - began;
    if (elapsedMs > giveUpMs) return false;

    const force = elapsedMs > politeMs;
    const pids = members.filter((member) => force || !asked.has(keyOf(member))).map((member) => member.pid);
    if (pids.length > 0) await table.signal(pids, force ? 'SIGKILL' : 'SIGTERM');
    for (const member of members) {
      known.add(keyOf(member));
      asked.add(keyOf(member));
    }
    await delay(pauseMs);
  }
}

function findMembers(running: RunningProcess[], family: Family, known: Set<string>): RunningProcess[] {
  // This server may itself have been started by an agent's command, and so carry that agent's marker.
  const ownLeader = running.find((each) => each.pid === process.pid)?.leader;
  const others = running.filter(
    (each) => each.pid !== process.pid && (ownLeader === undefined || each.leader !== ownLeader),
  );
  const members = new Set(
    others.filter(
      (each) =>
        each.marker === family.marker ||
        known.has(keyOf(each)) ||
        (family.leader !== undefined && each.leader === family.leader),
    ),
  );
  // A set's loop also visits what is added during it, so this reaches every generation.
  for (const member of members) {
    for (const each of others) {
      if (each.parent === member.pid || each.leader === member.pid) members.add(each);
    }
  }
  return [...members];
}

function keyOf({ pid, startTime }: ProcessIdentity): string {
  return `${pid} ${startTime}`;
}
