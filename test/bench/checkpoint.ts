/** The checkpoint of a one-file change among 50,000 files, beside `git status` on the same change. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { startTeamInProcess } from '../integration/shared-team/team-in-process.ts';
import type { Project } from '../rig/sandbox.ts';
import { median, millisecondsOf, using } from './measuring.ts';
import type { Row } from './row.ts';

const FILES = 50_000;
const ROUNDS = 21;

export function checkpoint(): Promise<Row[]> {
  return using(startTeamInProcess(), async ({ team, hub, sandbox: { project } }) => {
    commitManyFiles(project);
    const agent = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id: roomId } = await hub.createRoom({ memberIds: [agent.id] });
    await team.records.bind(roomId, project.path);
    const work = await team.requireWork(roomId);
    await work.files.openRequest();

    const samples = { start: [] as number[], end: [] as number[], status: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      const startedAt = performance.now();
      const turn = { id: randomUUID(), agent, place: work.place, pause: () => undefined };
      const watcher = (await work.checkpoints.watch(turn))!;
      // After a command, any file may have changed.
      await watcher.observe({ type: 'tool-use', id: '1', kind: 'command', name: '', summary: '', input: {} });
      samples.start.push(performance.now() - startedAt);
      project.write(pathOf(0), `export const round = ${round};\n`);
      samples.end.push(await millisecondsOf(() => watcher.end()));
      samples.status.push(await millisecondsOf(() => project.git('status')));
    }
    assert.equal((await work.checkpoints.records.kept()).length, ROUNDS);

    const baseline = { name: '`git status`', figure: median(samples.status) };
    return [
      {
        measure: 'Checkpoint of one file among 50,000',
        unit: 'ms',
        figure: median(samples.end),
        baseline,
        target: { timesBaseline: 3 },
      },
      { measure: 'The snapshot before that turn', unit: 'ms', figure: median(samples.start), baseline },
    ];
  });
}

function pathOf(number: number): string {
  return `package-${number % 50}/folder-${Math.floor(number / 50) % 50}/file-${number}.ts`;
}

function commitManyFiles(project: Project): void {
  for (let number = 0; number < FILES; number++) {
    project.write(pathOf(number), `export const number = ${number};\n`);
    // git reads every file that is as new as its index.
    utimesSync(join(project.path, pathOf(number)), 1e9, 1e9);
  }
  project.git('add', '--all');
  project.git('-c', 'gc.auto=0', 'commit', '--quiet', '--message', 'Add many files');
  project.git('gc', '--quiet');
}
