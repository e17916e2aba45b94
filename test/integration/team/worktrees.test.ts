/** Several Engineers at once from end to end, with real coding tools and real git. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { deleteRoom, type Harness } from '../../../server/protocol/index.ts';
import type { Band } from '../../rig/band.ts';
import { editFile, hold, roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import type { Project } from '../../rig/sandbox.ts';
import { ARCHITECT, architect, openWindow, useTeams } from '../../rig/team.ts';

const writer = (name: string, harness: Harness = 'claude-code') =>
  ({ name, harness, role: 'engineer', permission: 'edit' }) as const;
const [ADA, BOB, CY] = ['You are Ada,', 'You are Bob,', 'You are Cy,'];

const delegation = roomTool('send_message', { content: 'Add a file each.', mentions: ['Ada', 'Bob'] });

const STORY = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

function gitStateOf(project: Project): string[] {
  const refs = project.git('for-each-ref').split('\n');
  return [
    fs.readFileSync(join(project.path, '.git/index'), 'hex'),
    project.read('.git/HEAD'),
    project.git('stash', 'list'),
    ...refs.filter((ref) => !ref.includes('refs/band/')),
  ];
}

/** The Architect approves whatever Band asks it to review. Returns the authors, as it goes. */
function approveWhenAsked({ model }: Band, beforeEach = () => {}): string[] {
  const [asked, approved]: [string[], string[]] = [[], []];
  model.respond(ARCHITECT, ({ latestInput }) => {
    beforeEach();
    asked.push(...[...latestInput.matchAll(/call review with author "(\w+)"/g)].map((match) => match[1]!));
    const author = asked.shift();
    if (!author) return say('Reviewed.');
    approved.push(author);
    return roomTool('review', { verdict: 'approve', text: 'Good.', author });
  });
  return approved;
}

describe('worktrees', () => {
  const team = useTeams();

  it("keeps every version when three Engineers work beside the person's edits, two on one line", async () => {
    const band = await team([architect, writer('Ada'), writer('Bob', 'codex'), writer('Cy')], {
      files: { 'story.txt': STORY, 'notes.txt': 'Committed.\n' },
    });
    const { project, model } = band;
    project.write('notes.txt', 'Stashed.\n');
    project.git('stash');
    project.write('notes.txt', 'Staged.\n');
    project.git('add', 'notes.txt');
    project.write('notes.txt', 'Staged.\nUnstaged.\n');
    const gitState = gitStateOf(project);

    const reports = [hold(say('Done.')), hold(say('Done.')), hold(say('Done.'))] as const;
    const resolving = hold(writeFile('story.txt', 'Ada and Bob\ntwo\nthree\nfour\nfive\nsix\nMine\n'));
    model.script(ADA, [editFile('story.txt', 'one', 'Ada'), reports[0]]);
    model.script(BOB, [editFile('story.txt', 'one', 'Bob'), reports[1], resolving, say('Resolved.')]);
    model.script(CY, [editFile('notes.txt', 'Unstaged.', 'Unstaged.\nCy.'), reports[2]]);
    const approved = approveWhenAsked(band, () => assert.doesNotMatch(project.read('story.txt'), /<<<</));

    const window = await openWindow(band);
    const room = await window.start('@Ada @Bob @Cy Go.', {
      with: ['Architect'],
      checks: ['test -f story.txt'],
    });
    const folders = (await Promise.all(reports.map(({ reached }) => reached))).map(({ folder }) => folder!);
    assert.equal(new Set([project.path, ...folders]).size, 4);
    assert.deepEqual([project.read('story.txt'), project.read('notes.txt')], [STORY, 'Staged.\nUnstaged.\n']);
    project.write('story.txt', STORY.replace('seven', 'Mine'));
    for (const report of reports) report.release();

    const { latestInput } = await resolving.reached;
    assert.match(latestInput, /conflicts with the project folder[^]*story\.txt/);
    assert.equal(project.read('story.txt'), STORY.replace('one', 'Ada').replace('seven', 'Mine'));
    assert.match(
      project.read(join(folders[1]!, 'story.txt')),
      /^<{7} project folder\nAda\n={7}\nBob\n>{7} Bob\n[^]*Mine\n$/,
    );
    const [keptAs] = /refs\/band\/[\w/-]+/.exec(latestInput)!;
    assert.match(project.git('show', `${keptAs}:story.txt`), /^Bob\n/);
    resolving.release();

    assert.equal((await room.rest()).status, 'finished', room.notices().join('\n'));
    assert.deepEqual(approved.toSorted(), ['Ada', 'Bob', 'Bob', 'Cy']);
    assert.equal(project.read('story.txt'), 'Ada and Bob\ntwo\nthree\nfour\nfive\nsix\nMine\n');
    assert.equal(project.read('notes.txt'), 'Staged.\nUnstaged.\nCy.\n');
    assert.deepEqual(gitStateOf(project), gitState);
    model.assertFinished();

    await window.client.request(deleteRoom, { roomId: room.id });
    assert.deepEqual(fs.readdirSync(join(band.bandHome, 'worktrees')), []);
    assert.equal(project.git('worktree', 'list').split('\n').length, 1);
    assert.equal(project.git('for-each-ref', 'refs/band/worktrees'), '');
  });

  it('ends band run with 0 once both have landed, less what the set-up and the checks left', async () => {
    const band = await team([architect, writer('Ada'), writer('Bob')], {
      files: { '.band/team.yaml': 'setup: echo $$ > made.txt\nchecks: echo $$ > report.log\n' },
    });
    const { project, model } = band;
    model.script(ARCHITECT, [delegation, say('Sent.')]);
    model.script(ADA, [writeFile('a.txt', 'a\n'), roomTool('no_reply'), say('Done.')]);
    model.script(BOB, [writeFile('b.txt', 'b\n'), roomTool('no_reply'), say('Done.')]);
    const approved = approveWhenAsked(band);
    const { code, stdout, stderr } = await band.run([
      'run',
      'Go.',
      '--with',
      'Architect,Ada,Bob',
      '--approve',
      'all',
    ]);
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(approved.toSorted(), ['Ada', 'Bob']);
    assert.deepEqual(
      [project.read('a.txt'), project.read('b.txt'), project.exists('made.txt')],
      ['a\n', 'b\n', false],
    );
  });

  it('holds back work that fails only on the merged files, through a killed server, until it is mended', async () => {
    const band = await team([architect, writer('Ada'), writer('Bob')]);
    const { project, model } = band;
    model.script(ARCHITECT, [delegation, say('Sent.')]);
    const stuck = hold(say('Too late.'));
    model.script(ADA, [writeFile('a.txt', 'a\n'), roomTool('no_reply'), say('Done.')]);
    model.script(BOB, [writeFile('b.txt', 'b\n'), roomTool('no_reply'), say('Done.'), stuck]);
    approveWhenAsked(band);
    const check = '! test -f a.txt -a -f b.txt';
    const first = band.start(['run', 'Go.', '--with', 'Architect,Ada,Bob', '--check', check, '--json']);
    const { id } = await first.waitForEvent('room');
    const { latestInput, folder } = await stuck.reached;
    assert.match(latestInput, /checks in your worktree, and they fail/);
    await band.killServer();
    await first.finished;

    model.respond(BOB, () => say('I cannot mend it.'));
    const second = await band.run(['run', '--room', id]);
    assert.equal(second.code, 3, second.stdout + second.stderr);
    assert.match(second.stdout + second.stderr, /Bob's work has not landed/);
    assert.deepEqual(fs.readdirSync(project.path).sort(), ['.git', 'README.md', 'a.txt']);
    assert.deepEqual(
      ['a.txt', 'b.txt'].map((name) => project.read(join(folder!, name))),
      ['a\n', 'b\n'],
    );

    model.script(BOB, [runCommand('mv b.txt c.txt'), say('Mended.')]);
    const third = await band.run(['run', '@Bob Rename it.', '--room', id, '--approve', 'all']);
    assert.equal(third.code, 0, third.stdout + third.stderr);
    assert.deepEqual(fs.readdirSync(project.path).sort(), ['.git', 'README.md', 'a.txt', 'c.txt']);
  });

  it('lands at the end of a turn with no reviewer, and keeps the work of a deleted room', async () => {
    const band = await team([writer('Ada'), writer('Bob')]);
    const { project, model } = band;
    const pondering = hold(say('Too late.'));
    model.script(ADA, [writeFile('a.txt', 'a\n'), say('Done.')]);
    model.script(BOB, [writeFile('b.txt', 'b\n'), pondering]);
    const window = await openWindow(band);
    const room = await window.start('@Ada @Bob Go.');
    const { folder } = await pondering.reached;
    await room.until(({ entries }) =>
      entries.some((one) => one.type === 'changes' && one.place === 'landing'),
    );
    await window.client.request(deleteRoom, { roomId: room.id });

    assert.deepEqual([project.read('a.txt'), project.exists('b.txt')], ['a\n', false]);
    assert.equal(fs.readdirSync(join(band.bandHome, 'worktrees')).length, 1);
    assert.equal(project.git('-C', folder!, 'status', '--short'), '?? b.txt');
    const { stdout } = await band.run(['doctor']);
    assert.ok(stdout.includes(`Work of Bob has not landed, and is kept in ${folder}`), stdout);
  });

  it("holds an edit to the checks that an Engineer makes in the person's folder by its full path", async () => {
    const band = await team([writer('Ada'), writer('Bob')]);
    const { project, model } = band;
    model.script(ADA, [writeFile(join(project.path, 'a.txt'), 'a\n')]);
    model.respond(ADA, () => say('Done.'));
    const words = ['--with', 'Bob', '--check', '! test -f a.txt', '--approve', 'all'];
    const { code, stdout, stderr } = await band.run(['run', '@Ada Go.', ...words]);
    assert.equal(code, 3, stdout + stderr);
    assert.match(stdout, /Ada edited your folder instead of its worktree[^]*Not done: unverified/);
    assert.ok(
      model.requestsFrom(ADA).some(({ latestInput }) => latestInput.includes('checks, and they fail')),
    );
  });

  it('moves OpenCode, whose conversation is tied to a folder, into a worktree when a second writer joins', async () => {
    const band = await team([writer('Ada', 'opencode'), writer('Bob')], {
      tools: ['opencode', 'claude-code'],
    });
    band.model.script(ADA, [say('Ready.'), writeFile('a.txt', 'a\n'), say('Done.')]);
    band.model.script(BOB, [say('Ready.')]);
    const room = await (await openWindow(band)).start('@Ada Get ready.');
    for (const text of ['@Bob You too.', '@Ada Go.']) {
      await room.rest();
      await room.send(text);
    }
    assert.equal((await room.rest()).status, 'finished');
    assert.deepEqual(
      room.view.entries.flatMap((entry) => (entry.type === 'changes' ? entry.place : [])),
      ['worktree', 'landing'],
    );
    assert.equal(band.project.read('a.txt'), 'a\n');
  });

  it('leaves lone writers in the folder, and tells two rooms there of each other', async () => {
    const band = await team([writer('Ada'), writer('Bob')]);
    const { project, model } = band;
    const pondering = hold(writeFile('c.txt', 'c\n'));
    model.script(ADA, [writeFile('a.txt', 'a\n'), pondering, say('Done.')]);
    model.script(BOB, [writeFile('b.txt', 'b\n'), say('Done.'), say('Noted.')]);
    const window = await openWindow(band);
    const first = await window.start('@Ada Add a.');
    assert.equal((await pondering.reached).folder, project.path);
    const second = await window.start('@Bob Add b.');
    await second.rest();
    model.respond(ADA, () => say('Noted.'));
    pondering.release();
    await first.rest();
    await first.send('Anything else?');
    await first.rest();

    const told = (room: typeof first) => room.notices().filter((text) => text.startsWith('Another room'));
    assert.match(told(first).join('\n'), /^Another room, ".*Add b.*", is also changing files[^\n]*$/);
    assert.match(told(second).join('\n'), /^Another room, ".*Add a.*", is also changing files[^\n]*$/);
    assert.ok(model.requestsFrom(ADA).some(({ latestInput }) => latestInput.includes('Another room')));
    assert.equal(fs.existsSync(join(band.bandHome, 'worktrees')), false);
  });
});
