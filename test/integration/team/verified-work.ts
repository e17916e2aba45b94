/** What the tests of checks and reviews share: a project whose check wants one word, and ways to read a run. */
import assert from 'node:assert/strict';
import { roomHistory, type ResultEntry } from '../../../server/protocol/index.ts';
import type { Band } from '../../rig/band.ts';
import { roomTool, runCommand, type Reply, type Step } from '../../rig/model/steps.ts';
import { engineer } from '../../rig/team.ts';

export const writer = { ...engineer, harness: 'claude-code', permission: 'edit' } as const;
export const files = { 'answer.txt': 'none\n' };
export const CHECK = 'grep -q right answer.txt || { echo "found $(cat answer.txt)"; exit 1; }';

export const answer = (text: string) => runCommand(`echo ${text} > answer.txt`);
export const approve = roomTool('review', { verdict: 'approve', text: 'Good.' });
export const complete = roomTool('update_task', { number: 1, status: 'completed' });

export function after(expected: RegExp, reply: Reply): Step {
  return ({ latestInput }) => {
    assert.match(latestInput, expected);
    return reply;
  };
}

/** Runs `band run` to its end, by which every scripted step must have been taken. */
export async function run(band: Band, ...words: string[]) {
  const { code, events, stderr } = await band.run(['run', ...words, '--approve', 'all', '--json']);
  band.model.assertFinished();
  const result = events.at(-1);
  assert.equal(result?.type, 'result', stderr);
  const roomId: string = result.roomId;
  return { code, result, roomId, card: await latestCard(band, roomId) };
}

export async function entriesOf(band: Band, roomId: string) {
  return (await (await band.connect()).request(roomHistory, { roomId })).entries;
}

export async function latestCard(band: Band, roomId: string): Promise<ResultEntry | undefined> {
  return (await entriesOf(band, roomId)).findLast((entry) => entry.type === 'result');
}

/** As `status, checks, review`. */
export function brief(card: ResultEntry | undefined): string {
  return `${card?.status}, ${card?.checks.state}, ${card?.review.state}`;
}
