/** Changes and undo from end to end, with real coding tools and real git. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  closeHost,
  commentOnChange,
  deleteRoom,
  interruptSession,
  listChangedTurns,
  listChanges,
  readChangedFile,
  sendMessage,
  undoTurn,
} from '../../../server/protocol/index.ts';
import { editFile, hold, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import type { Project } from '../../rig/sandbox.ts';
import { ENGINEER, engineer, heardBy, openWindow, useTeams } from '../../rig/team.ts';

const files = {
  'story.txt': 'one\ntwo\nthree\nfour\nfive\nsix\n// @Nobody ```\n',
  'gone for good.txt': 'Soon deleted.\n',
  'old name.txt': 'The same words,\nunder another name.\n',
  'logo.bin': '\0\x01\x02',
  'run.sh': '#!/bin/sh\n',
  'notes.txt': 'Mine.\n',
};

const EVERY_KIND = [
  'mkdir "new földer"',
  'echo new > "new földer/café crème.txt"',
  'rm "gone for good.txt"',
  'mv "old name.txt" "né name.txt"',
  "printf '\\000\\377' > logo.bin",
  'chmod +x run.sh',
  'sed -i s/one/ONE/ story.txt',
].join(' && ');

const EVERY_CHANGE = [
  'deleted gone for good.txt',
  'modified logo.bin',
  'added new földer/café crème.txt',
  'renamed né name.txt',
  'modified run.sh',
  'modified story.txt',
];

/** Every file's bytes and mode, and every folder. */
function diskOf({ path }: Project): Record<string, string> {
  const names = fs.readdirSync(path, { recursive: true, encoding: 'utf8' });
  const describe = (file: string) =>
    fs.statSync(file).isDirectory()
      ? 'folder'
      : `${fs.statSync(file).mode} ${fs.readFileSync(file, 'latin1')}`;
  return Object.fromEntries(
    names.filter((name) => !name.startsWith('.git')).map((name) => [name, describe(join(path, name))]),
  );
}

function gitStateOf(project: Project): string[] {
  const refs = project.git('for-each-ref').split('\n');
  return [
    fs.readFileSync(join(project.path, '.git/index'), 'hex'),
    project.read('.git/HEAD'),
    project.git('stash', 'list'),
    ...refs.filter((ref) => ref !== '' && !ref.includes('refs/band/')),
  ];
}

describe('changes and undo', () => {
  const team = useTeams();

  it('shows a turn, takes a comment on it, and undoes it beneath later edits', async () => {
    const band = await team([{ ...engineer, harness: 'claude-code', permission: 'full' }], { files });
    const { project, model } = band;
    project.write('notes.txt', 'Stashed.\n');
    project.git('stash');
    project.write('notes.txt', 'Staged.\n');
    project.git('add', 'notes.txt');
    const [disk, gitState] = [diskOf(project), gitStateOf(project)];
    const pondering = hold(say('Too late.'));
    model.script(ENGINEER, [
      roomTool('create_task', { subject: 'Tidy', assignee: 'Engineer' }),
      runCommand(EVERY_KIND),
      roomTool('update_task', { number: 1, status: 'completed' }),
      say('Tidied.'),
      editFile('story.txt', 'three', 'THREE'),
      pondering,
      say('Understood.'),
    ]);
    const window = await openWindow(band);
    const { client } = window;
    const room = await window.start('Tidy up.');
    await room.rest();

    const roomId = room.id;
    const { turnId, taskNumbers } = await room.until(({ entries }) =>
      entries.find((entry) => entry.type === 'changes'),
    );
    assert.deepEqual(taskNumbers, [1]);
    const scope = { of: 'task', number: 1 } as const;
    const { changes } = await client.request(listChanges, { roomId, scope });
    assert.deepEqual(
      changes.files.map(({ change, path }) => `${change} ${path}`),
      EVERY_CHANGE,
    );
    assert.equal(
      (await client.request(readChangedFile, { roomId, scope, path: 'logo.bin' })).omitted,
      'binary',
    );

    const place = { roomId, scope, path: 'story.txt', line: 6, endLine: 7 };
    await assert.rejects(
      client.request(commentOnChange, { ...place, text: '@Enginer look' }),
      /Nobody here is named/,
    );
    await assert.rejects(
      client.request(commentOnChange, { ...place, line: 70, endLine: 70, text: 'Hm.' }),
      /no line 70/,
    );
    await client.request(commentOnChange, { ...place, text: 'Shout more.' });
    await pondering.reached;
    assert.deepEqual(heardBy(model.requests.at(-2)!), [
      '@Engineer On `story.txt:6-7`\n````\nsix\n// @Nobody ```\n````\n\nShout more.',
    ]);
    await assert.rejects(client.request(undoTurn, { turnId }), /Engineer is in a turn/);
    project.write('notes.txt', 'Typed meanwhile.\n');
    await client.request(interruptSession, { roomId, agent: 'Engineer' });
    await room.rest();
    const [interrupted] = (await client.request(listChangedTurns, { roomId })).turns;
    assert.deepEqual(
      interrupted?.changes.files.map(({ path }) => path),
      ['story.txt'],
    );
    await client.request(closeHost, {});

    project.write('story.txt', project.read('story.txt').replace('ONE', 'Uno'));
    const clashing = diskOf(project);
    const refused = await band.run(['undo', turnId.slice(0, 8)]);
    assert.equal(refused.code, 2);
    assert.match(refused.stdout, /story\.txt[^]*Uno[^]*one/);
    assert.deepEqual(diskOf(project), clashing);

    project.write('story.txt', project.read('story.txt').replace('Uno', 'ONE').replace('five', 'FIVE'));
    assert.equal((await band.run(['undo', turnId.slice(0, 8)])).code, 0);
    assert.deepEqual(diskOf(project), {
      ...disk,
      'notes.txt': disk['notes.txt']!.replace('Staged', 'Typed meanwhile'),
      'story.txt': disk['story.txt']!.replace('three', 'THREE').replace('five', 'FIVE'),
    });
    assert.deepEqual(gitStateOf(project), gitState);
    assert.equal(
      project
        .git('show', `refs/band/checkpoints/${roomId}/${turnId}/before-undo:new földer/café crème.txt`)
        .trim(),
      'new',
    );
    await room.until(({ entries }) => entries.some((entry) => entry.type === 'changes' && entry.undone));
    await assert.rejects(client.request(undoTurn, { turnId }), /undone already/);

    const asked = model.requests.length;
    const next = await openWindow(band);
    await next.client.request(sendMessage, { roomId, text: 'Noted?' });
    await room.rest();
    assert.equal(model.requests.length, asked + 1);
    assert.match(
      model.requests.at(-1)!.latestInput,
      /The person undid a turn of Engineer\. Its changes to "gone for good/,
    );

    await client.request(deleteRoom, { roomId });
    assert.equal(project.git('for-each-ref', 'refs/band').trim(), '');
  });

  it("holds a warm Claude Code's first write for the snapshot, and so leaves out earlier edits", async () => {
    const band = await team([{ ...engineer, harness: 'claude-code', permission: 'full' }], { files });
    const { project, model } = band;
    const thinking = hold(editFile('story.txt', 'one', 'ONE'));
    model.script(ENGINEER, [say('Ready.'), thinking, runCommand('rm run.sh'), say('Written.')]);
    const window = await openWindow(band);
    const room = await window.start('Are you there?');
    await room.rest();
    await window.client.request(sendMessage, { roomId: room.id, text: 'Shout.' });
    await thinking.reached;
    project.write('notes.txt', 'Typed while it thought.\n');
    // So many new files make the snapshot far slower than the edit.
    for (let number = 0; number < 2000; number++) project.write(`mine/${number}.txt`, `${number}\n`);
    thinking.release();
    await room.rest();

    const [turn] = (await window.client.request(listChangedTurns, { roomId: room.id })).turns;
    assert.deepEqual(
      turn?.changes.files.map(({ path }) => path),
      ['run.sh', 'story.txt'],
    );
  });

  it('undoes a turn that a killed server cut off, in a repository with no commit yet', async () => {
    const band = await team([{ ...engineer, permission: 'full' }], { files });
    const { project, model } = band;
    fs.rmSync(join(project.path, '.git'), { recursive: true });
    project.git('init');
    project.git('add', 'notes.txt');
    const [disk, gitState] = [diskOf(project), gitStateOf(project)];
    const pondering = hold(say('Never heard.'));
    model.script(ENGINEER, [runCommand(EVERY_KIND), pondering]);
    const { id: roomId } = await (await openWindow(band)).start('Tidy up.');
    await pondering.reached;
    await band.killServer();

    const client = await band.connect();
    const [turn] = (await client.request(listChangedTurns, { roomId })).turns;
    assert.deepEqual(
      turn?.changes.files.map(({ change, path }) => `${change} ${path}`),
      EVERY_CHANGE,
    );
    assert.deepEqual((await client.request(undoTurn, { turnId: turn.turnId })).conflicts, []);
    assert.deepEqual(diskOf(project), disk);
    assert.deepEqual(gitStateOf(project), gitState);
  });
});
