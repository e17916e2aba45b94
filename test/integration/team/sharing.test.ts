import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sendMessage, setSetting, uploadFile } from '../../../server/protocol/index.ts';
import { openSqlite } from '../../../server/storage/sqlite.ts';
import { hold, readFile, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import { architect, ARCHITECT, engineer, ENGINEER, harnesses, openWindow, useTeams } from '../../rig/team.ts';

describe('what passes between an agent and the hub', () => {
  const createTeam = useTeams();

  for (const harness of harnesses) {
    it(`lets a read-only agent read attachments without asking, and keeps them out of the project (${harness})`, async () => {
      const band = await createTeam([{ ...architect, harness }]);
      const fetch =
        (name: string) =>
        ({ userTexts }) =>
          roomTool('read_attachment', {
            id: new RegExp(`attachment="(\\S+) ${name}"`).exec(userTexts.join())?.[1],
          });
      band.model.script(ARCHITECT, [
        say('Send them.'),
        fetch('größe.txt'),
        fetch('long.log'),
        ({ toolResults }) => readFile(/is at ([^\s"]+)/.exec(toolResults.at(-1)!)![1]!),
        say('Read.'),
      ]);
      const { client, start } = await openWindow(band);
      const room = await start('Go.');
      await room.rest();
      const attachmentIds: string[] = [];
      for (const [name, content] of Object.entries({
        'größe.txt': 'SHORT-TEXT',
        'long.log': `LONG-TEXT\n${`${' '.repeat(99)}\n`.repeat(310)}`,
      })) {
        writeFileSync(join(band.root, name), content);
        attachmentIds.push(
          (await client.request(uploadFile, { roomId: room.id, path: join(band.root, name), uploadId: name }))
            .id,
        );
      }
      await client.request(sendMessage, { roomId: room.id, text: '', attachmentIds });
      await room.rest();

      const [short, long, read] = band.model.requests.at(-1)!.toolResults;
      assert.match(short!, /SHORT-TEXT/);
      assert.doesNotMatch(long!, /LONG-TEXT/);
      assert.match(read!, /LONG-TEXT/);
      assert.equal(band.project.git('status', '--porcelain', '--ignored'), '');
    });
  }

  it('reports tool calls only from the turn after that is switched on, with secrets redacted', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    band.environment.DEPLOY_TOKEN = 'very-private';
    const unreported = hold(runCommand('echo first'));
    band.model.script(ENGINEER, [
      unreported,
      say('One.'),
      runCommand('echo second $DEPLOY_TOKEN; seq 5000'),
      roomTool('list_tasks'),
      say('Two.'),
    ]);
    const { client, start } = await openWindow(band);
    const room = await start('Go.');
    await unreported.reached;
    await client.request(setSetting, { key: 'toolReporting.enabled', value: true });
    unreported.release();
    await room.rest();
    await room.send('Again.');
    await room.rest();

    const hub = openSqlite(join(band.bandHome, 'data', 'hub.db'));
    const rows: any[] = hub
      .prepare("select body from messages where type like 'tool%' order by sequence")
      .all([]);
    hub.close();
    const [call, result, ...more] = rows.map(({ body }) => JSON.parse(JSON.parse(body).text));
    assert.deepEqual(
      [call.name, call.args.command, more],
      ['Bash', 'echo second $DEPLOY_TOKEN; seq 5000', []],
    );
    assert.match(result.output, /^second \[redacted\]\n1\n[^]*left out[^]*5000$/);
    assert.equal(room.view.entries.filter(({ type }) => type === 'tool').length, 3);
    assert.deepEqual(room.notices(), []);
  });
});
