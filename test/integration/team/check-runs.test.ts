/** A room's checks, with a real shell, git and store, and no coding tool. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ApprovalAnswer, ChecksEntry } from '../../../server/protocol/index.ts';
import { Checks, type CheckRequest } from '../../../server/team/checks/checks.ts';
import { useTeamsInProcess } from '../shared-team/team-in-process.ts';

const FILE = '.band/team.yaml';
const COUNT = 'echo >> ../runs';

describe("a room's checks", () => {
  const createTeam = useTeamsInProcess();

  async function openRoom(commands: string[] | null, teamFile?: string) {
    const { team, host, sandbox, notices } = await createTeam();
    const { project } = sandbox;
    if (teamFile) project.write(FILE, teamFile);
    const agent = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id } = await team.hub.createRoom({ memberIds: [agent.id] });
    await team.records.bind(id, project.path);
    await team.deliver(id, host);
    const work = await team.requireWork(id);
    await work.checks.set(commands);
    await work.files.openRequest();
    const { approvals, activity } = team.services;
    const attempt = (more: Partial<CheckRequest> = {}) =>
      work.checks.run({
        place: work.place,
        agent,
        cause: 'closing',
        stopping: new AbortController().signal,
        ...more,
      });
    const question = async () => {
      while (approvals.waiting().length === 0) await once(approvals.events, 'changed');
      return approvals.waiting()[0]!;
    };
    const parts = { team, host, work, agent, project, notices, attempt, question, approvals, activity };
    return {
      ...parts,
      version: () => work.files.versionOf(work.place),
      runs: () => (project.exists('../runs') ? project.read('../runs').length : 0),
      answer: async (answer: ApprovalAnswer) =>
        approvals.answer((await question()).id, answer, () => undefined),
      run: async (more?: Partial<CheckRequest>) => {
        const outcome = await attempt(more);
        if ('notRun' in outcome) assert.fail(outcome.notRun);
        return outcome;
      },
    };
  }
  const whyNot = async (attempt: Promise<object>) => Object.values(await attempt).join();

  it('stop at the first failure, show as they go, and hold for those files and commands alone', async () => {
    const { work, project, run, runs, version, activity } = await openRoom([COUNT, 'cat wanted', 'true']);
    const shown: ChecksEntry[] = [];
    activity.events.on('event', (_, event) => {
      if (event.type === 'entry' && event.entry.type === 'checks') shown.push(event.entry);
    });
    const [failed, same] = await Promise.all([run(), run()]);
    assert.deepEqual(
      shown.map(({ state, results }) => `${state}: ${results.map((result) => result.state).join(' ')}`),
      [
        'running: running waiting waiting',
        'running: passed running waiting',
        'failed: passed failed skipped',
      ],
    );
    assert.deepEqual([same, await new Checks(work).find(await version()), runs()], [failed, failed, 1]);
    await work.checks.forgetFailures();
    assert.equal(await work.checks.find(failed.version), undefined);

    project.write('wanted', 'a');
    const passed = await run();
    await work.checks.forgetFailures();
    project.write('wanted', 'b');
    assert.equal(await work.checks.find(await version()), undefined);
    assert.deepEqual([passed.passed, await work.checks.latest(work.place, 0)], [true, passed]);
    await work.checks.set(['false']);
    assert.equal(await work.checks.find(passed.version), undefined);
  });

  it('run again after a formatter, and give no result for files that never hold still', async () => {
    const { work, run, attempt, runs, version } = await openRoom([`${COUNT}; echo tidy > README.md`]);
    assert.deepEqual([(await run()).version, runs()], [await version(), 2]);
    await work.checks.set(['echo more >> README.md']);
    assert.match(await whyNot(attempt()), /twice in a row \("README.md"\).*have git ignore them/);
    assert.equal(await work.checks.find(await version()), undefined);
  });

  it("leave their own output out of the version, and nobody else's bytes", async () => {
    const writing = `${COUNT}; echo $$ >> test.log; echo $$ >> report.txt; echo > "at-$(date +%N).txt"`;
    const { work, project, run, runs, version, notices } = await openRoom([writing]);
    const reviewed = await version();
    assert.deepEqual([(await run()).version, await version(), runs()], [reviewed, reviewed, 2]);
    const afterFirstRun = (await work.files.snapshot())!;
    await work.checks.set([writing, 'true']);
    assert.deepEqual([(await run()).version, await version(), runs()], [reviewed, reviewed, 3]);
    assert.equal(notices.filter((text) => text.includes('.gitignore')).length, 1);
    // Or a turn that only ran the checks again would seem to have deleted their earlier output.
    assert.equal(await work.files.versionOfTree(afterFirstRun), reviewed);

    project.write('test.log', 'By hand.');
    const edited = await version();
    assert.notEqual(edited, reviewed);
    assert.deepEqual([(await run()).version, await version(), runs()], [edited, edited, 4]);

    // To Band, this is the person saving a new file half-way through a run.
    await work.checks.set([`${COUNT}; test -e new.js || touch new.js`]);
    const before = await version();
    const after = (await run()).version;
    const added = await work.files.workspace.compare(before, after);
    assert.deepEqual([added.map(({ path }) => path), runs()], [['new.js'], 6]);
  });

  it('know their output in a later room, and never take the file of an agent at work for it', async () => {
    const { team, host, work, agent, run, attempt, runs, activity } = await openRoom([
      `${COUNT}; echo $$ >> report.txt`,
    ]);
    await run();
    const later = await team.hub.createRoom({ memberIds: [agent.id] });
    await team.records.bind(later.id, work.folder);
    await team.deliver(later.id, host);
    const { checks, place } = await team.requireWork(later.id);
    await checks.set([`${COUNT}; echo $$ >> report.txt`]);
    const outcome = await checks.run({
      place,
      agent,
      cause: 'closing',
      stopping: new AbortController().signal,
    });
    assert.deepEqual(['passed' in outcome, runs()], [true, 3]);

    const call = { id: 'call', at: 1, agent, turnId: 'turn', name: 'Bash', summary: '', output: '' };
    await activity.put(work.roomId, { ...call, type: 'tool', kind: 'command', state: 'running' });
    await work.checks.set(['echo $$ >> new.js']);
    assert.match(await whyNot(attempt()), /twice in a row \("new.js"\)/);
  });

  it('are pinned from the team file, which never counts as having none while it is broken', async () => {
    const { work, host, project, run, attempt, notices } = await openRoom(null, 'checks:\n  - a: b');
    host.approve = 'all';
    assert.equal(await work.checks.areRequired(), true);
    assert.match(await whyNot(attempt()), /cannot be read. .band\/team.yaml, line 2/);
    project.write(FILE, 'checks: [false]');
    assert.equal((await run()).passed, false);
    project.write(FILE, 'checks: [true]');
    assert.equal((await run()).passed, false);
    assert.match(notices.join(), /The earlier ones hold/);
    await work.checks.set(null);
    assert.equal((await run()).passed, true);
  });

  it('ask once for all who wait, and again for other commands', async () => {
    const { work, host, run, attempt, runs, question, answer, approvals } = await openRoom(
      null,
      `checks: ${COUNT}`,
    );
    const stopping = new AbortController();
    const stopped = attempt({ stopping: stopping.signal });
    await question();
    stopping.abort('Stopped.');
    await assert.rejects(stopped, /Stopped/);
    assert.deepEqual(approvals.waiting(), []);

    const denied = attempt();
    await answer({ decision: 'deny', reason: 'Not now.' });
    assert.match(await whyNot(denied), /did not allow.*Not now/);
    host.approve = 'none';
    assert.match(await whyNot(attempt()), /nobody was there/);
    assert.equal(runs(), 0);

    host.approve = 'ask';
    const both = Promise.all([run({ cause: 'agent' }), run({ cause: 'agent' })]);
    assert.equal((await answer({ decision: 'allow', scope: 'once' })).summary, `Run ${COUNT}`);
    await both;
    host.approve = 'none';
    const { signal } = new AbortController();
    const agent = (await work.localAgents())[0]!;
    assert.ok(
      'passed' in
        (await new Checks(work).run({ place: work.place, agent, cause: 'agent', stopping: signal })),
    );
    await work.checks.set(['true']);
    assert.match(await whyNot(attempt({ cause: 'agent' })), /nobody was there/);
  });

  it('need no yes for an agent that is full, unless only the team file says so', async () => {
    const file = 'checks: [true]\nmembers: [{ name: Bold, role: engineer, permission: full }]';
    const { team, host, run, attempt } = await openRoom(null, file);
    host.approve = 'none';
    const member = team.agents.find((await team.projects.sync(host))!.members[0]!.id)!;
    assert.equal(member.permission, 'full');
    assert.match(await whyNot(attempt({ cause: 'agent', agent: member })), /nobody was there/);
    const agent = await team.agents.add({ name: 'Free', harness: 'codex', permission: 'full' });
    assert.equal((await run({ cause: 'agent', agent })).passed, true);
  });

  it("run in the place's folder, outside git too, and never without a host", async () => {
    const { team, work, project, run, attempt, runs } = await openRoom([`${COUNT}; ls`]);
    rmSync(join(project.path, '.git'), { recursive: true });
    project.write('../other/only-here', '');
    const folder = join(project.path, '../other');
    const place = { folder, workspace: work.files.workspace.at(folder), worktreeOf: { id: 'a', name: 'A' } };
    assert.equal((await run({ place })).results[0]?.output, 'only-here');
    assert.equal(await work.checks.latest(work.place, 0), undefined);

    await team.stopRoom(work.roomId, 'Stopped.');
    await work.checks.set([COUNT]);
    assert.match(await whyNot(attempt()), /No window hosts the room/);
    assert.equal(runs(), 1);
  });
});
