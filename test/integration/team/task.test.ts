import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as scenario from '../../rig/fix-the-test.ts';
import { editFile, roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { architect, ARCHITECT, engineer, ENGINEER, harnesses, openWindow, useTeams } from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';

describe('a team at a task', () => {
  const createTeam = useTeams();

  it('fixes a failing test from band run: assignment, approvals, review, correction, report', async () => {
    const band = await createTeam([], { files: scenario.files });
    const codexConfig = () => readFileSync(join(band.home, '.codex', 'config.toml'), 'utf8');
    const configBefore = codexConfig();
    const ownGit = () => [
      band.project.git('ls-files', '--stage'),
      band.project.git('show-ref', '--head').replace(/\n\S+ refs\/band\/.*/g, ''),
    ];
    const gitBefore = ownGit();
    assert.equal(scenario.projectTestPasses(band), false);
    scenario.scriptTheFix(band.model);

    const run = band.start(['run', scenario.task, '--approve', 'ask', '--json']);
    const answered: string[] = [];
    for (const summary of scenario.approvals) {
      const asked = await run.waitForEvent(({ type, id }) => type === 'approval' && !answered.includes(id));
      assert.equal(asked.summary, summary);
      answered.push(asked.id);
      assert.equal((await band.run(['approve', asked.id])).code, 0);
    }
    const { code, events } = await run.finished;

    band.model.assertFinished();
    assert.equal(code, 0);
    assert.equal(events[0]?.type, 'room');
    assert.deepEqual(
      [events.at(-1)?.type, events.at(-1)?.status, events.at(-1)?.costEstimated],
      ['result', 'finished', true],
    );
    assert.ok(events.at(-1)?.costUsd > events.at(-1)?.cost.estimatedUsd);
    const messages = events.filter(({ type }) => type === 'message');
    assert.deepEqual(
      messages.map(({ from, mentions }) => `${from} → ${mentions}`),
      [
        'user → Architect',
        'Architect → Engineer',
        'Engineer → Architect',
        'Architect → Engineer',
        'Engineer → Architect',
        'Architect → user',
      ],
    );
    assert.equal(messages.at(-1)?.text, scenario.report);
    assert.deepEqual((await band.run(['log', events[0]?.id, '--json'])).events, messages);
    assert.equal(scenario.projectTestPasses(band), true);

    for (const [marker, protocol, skill] of [
      [ARCHITECT, 'anthropic', 'band-architect'],
      [ENGINEER, 'openai', 'band-engineer'],
    ] as const) {
      const first = band.model.requestsFrom(marker)[0]!;
      assert.equal(first.protocol, protocol);
      for (const name of ['band-room', skill]) {
        const description = /^description: ['"]?(.{30})/m.exec(
          readFileSync(`skills/${name}/SKILL.md`, 'utf8'),
        )![1]!;
        assert.ok(JSON.stringify(first.body).includes(description), `${name} is listed for ${marker}`);
      }
      assert.deepEqual(
        first.tools.filter((name) => name.startsWith('mcp__band__') && !name.includes('web')).sort(),
        [
          'add_participant',
          'create_task',
          'get_changes',
          'git_history',
          'list_participants',
          'list_tasks',
          'no_reply',
          'read_attachment',
          'read_room',
          'review',
          'run_checks',
          'send_message',
          'update_task',
        ].map((name) => `mcp__band__${name}`),
      );
      assert.match(
        first.latestInput,
        /- user \(person\)\n- Architect \(Architect, lead.*\n- Engineer \(Engineer/,
      );
    }

    assert.equal(band.project.git('status', '--porcelain', '--ignored'), ' M median.js');
    assert.deepEqual(ownGit(), gitBefore);
    assert.equal(codexConfig(), configBefore);
    assert.equal(existsSync(join(band.home, '.claude', 'settings.json')), false);
    assert.deepEqual(sessionProcesses(band), []);
  });

  for (const harness of harnesses) {
    it(`changes nothing for a denied edit or a read-only agent's write (${harness})`, async () => {
      const band = await createTeam([
        { ...architect, harness },
        { ...engineer, harness },
      ]);
      band.model.script(ARCHITECT, [
        writeFile('plan.md', 'plan\n'),
        runCommand('touch made'),
        say('@Engineer write it.'),
        say('It was denied.'),
      ]);
      band.model.script(ENGINEER, [writeFile('notes.md', 'notes\n'), say('I may not write.')]);

      const { code, events } = await band.run(['run', 'Write the notes.', '--json']);

      band.model.assertFinished();
      assert.deepEqual([code, events.at(-1)?.status], [3, 'denied']);
      assert.equal(band.project.git('status', '--porcelain', '--ignored'), '');
    });
  }

  it("shows a reviewer the changes of this request: new and committed files, and not the person's earlier edits", async () => {
    const band = await createTeam([{ ...engineer, permission: 'full' }], {
      files: { 'a.txt': 'one\n', 'b.txt': 'two\n' },
    });
    band.project.write('b.txt', 'edited by the person\n');
    band.model.script(ENGINEER, [
      editFile('a.txt', 'one', 'first request'),
      runCommand('git commit -m "Change a" a.txt && echo fresh > new.txt'),
      roomTool('get_changes'),
      roomTool('git_history', { action: 'log' }),
      say('Done.'),
      writeFile('later.txt', 'second request\n'),
      roomTool('get_changes'),
      roomTool('get_changes', { since: 'room' }),
      say('Done again.'),
    ]);
    const room = await (await openWindow(band)).start('First.');
    await room.rest();
    await room.send('Second.');
    await room.rest();

    const [, , first, log, , second, whole] = band.model.requests.at(-1)!.toolResults;
    assert.match(first!, /\+first request[^]*\+fresh/);
    assert.doesNotMatch(first!, /edited by the person/);
    assert.match(log!, /Change a/);
    assert.match(second!, /\+second request/);
    assert.doesNotMatch(second!, /first request/);
    assert.match(whole!, /\+first request[^]*\+second request/);
  });

  it('exits 3 when the team goes quiet with a task open, and tells the next session of it', async () => {
    const band = await createTeam([architect]);
    band.model.script(ARCHITECT, [
      roomTool('create_task', { subject: 'Write the docs' }),
      say('Later.'),
      roomTool('list_tasks'),
      roomTool('update_task', { number: 1, status: 'cancelled' }),
      say('Dropped.'),
    ]);
    const first = await band.run(['run', 'Plan it.', '--json']);
    assert.deepEqual([first.code, first.events.at(-1)?.status], [3, 'tasks-open']);
    assert.ok(first.events.at(-1)?.costUsd > 0);

    const second = await band.run(['run', 'Drop it.', '--room', first.events[0]?.id, '--json']);
    assert.equal(second.code, 0);
    const resumed = band.model.requests[2]!;
    assert.match(resumed.latestInput, /Open tasks:\n- #1 \[pending, unassigned\] "Write the docs"/);
    assert.match(resumed.userTexts.join('\n'), /Plan it\./);
  });

  it('carries on after a denial, and does nothing in a room that is finished', async () => {
    const band = await createTeam([engineer]);
    const write = writeFile('notes.md', 'notes\n');
    band.model.script(ENGINEER, [write, say('Denied.'), write, say('Written.')]);
    const { code, events } = await band.run(['run', 'Write it.', '--json']);
    assert.equal(code, 3);
    for (const _ of ['carries on', 'has nothing to do']) {
      assert.equal((await band.run(['run', '--room', events[0]?.id, '--approve', 'all'])).code, 0);
      band.model.assertFinished();
    }
    assert.equal(band.project.read('notes.md'), 'notes\n');
  });

  it('says when a hand-off reached nobody, and when the lead never answered', async () => {
    const band = await createTeam([architect, engineer]);
    band.model.script(ARCHITECT, [say('@Enginer fix it.'), say('@Engineer fix it.')]);
    band.model.script(ENGINEER, [roomTool('no_reply'), say('Nothing.')]);
    const room = await (await openWindow(band)).start('Go.');
    assert.equal((await room.rest()).detail, undefined);
    assert.match(room.notices()[0]!, /wrote to @Enginer.*user, Architect, Engineer/);
    await room.send('Again.');
    assert.match((await room.rest()).detail!, /no reply to you from Architect/);
  });
});
