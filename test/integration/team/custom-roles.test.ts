/** Linked role sources, from the command line to the model, on the real tools. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  serverLog,
  setSetting,
  startSession,
  stopSession,
  watchServer,
  type Harness,
} from '../../../server/protocol/index.ts';
import type { Band } from '../../rig/band.ts';
import { rawTool, runCommand, say, type Step } from '../../rig/model/steps.ts';
import { openWindow, useTeams } from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';
import { allTools } from '../../rig/tools.ts';

const REVIEWER = 'You are Reviewer,';

describe('custom roles', () => {
  const createTeam = useTeams();
  const jsonLines = (stdout: string) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const copyOf = ({ bandHome }: Band, file: string) => {
    const [session] = fs.readdirSync(join(bandHome, 'sessions'));
    return join(bandHome, 'sessions', session!, 'band', 'skills', file);
  };

  const loadSkill: Record<Harness, (band: Band) => Step> = {
    'claude-code': () => rawTool('Skill', { skill: 'band:house-style' }),
    codex: (band) => () => runCommand(`cat ${copyOf(band, 'house-style/SKILL.md')}`),
    copilot: () => rawTool('skill', { skill: 'house-style' }),
    omp: () => rawTool('read', { path: 'skill://house-style' }),
    opencode: () => rawTool('skill', { name: 'house-style' }),
  };
  for (const harness of allTools) {
    it(`gives the model a mended folder (${harness})`, async () => {
      const band = await createTeam([], { tools: [harness] });
      const manifest = [
        '\ufeff---',
        'name: House Style',
        `description: Use when: a review is due --- always. ${'And more. '.repeat(110)}`,
        'argument-hint: [file] [line]',
        'metadata:',
        '  owner: team',
        '---',
        'Prefer short functions.',
      ].join('\r\n');
      fs.mkdirSync(join(band.root, 'my skills', 'house-style'), { recursive: true });
      fs.writeFileSync(join(band.root, 'my skills', 'house-style', 'skill.md'), manifest, 'utf16le');
      const source = ['--skills', 'my skills'];
      await band.run(['agent', 'add', 'Reviewer', '--harness', harness, ...source], { cwd: band.root });
      band.model.script(REVIEWER, [loadSkill[harness](band), say('Reviewed.')]);

      const { code, stdout, stderr } = await band.run(['run', 'Review.', '--approve', 'all']);
      assert.equal(code, 0, stdout + stderr);
      const [first, second] = band.model.requestsFrom(REVIEWER);
      assert.match(first!.instructions, /Follow these skills: house-style\./);
      // Codex lists its skills without their descriptions.
      const listed =
        harness === 'codex' ? /house-style\/SKILL\.md/ : /Use when: a review is due --- always\./;
      assert.match(JSON.stringify(first!.body), listed);
      assert.match(second!.latestInput, /Prefer short functions\./);
    });
  }

  it('applies an edit after Stop and Start, and keeps paths and contents from the hub', async () => {
    const band = await createTeam([]);
    const file = join(band.root, 'private-charter.md');
    fs.writeFileSync(file, `${'Mind the details. '.repeat(9000)}Write in verse.`);
    await band.run(['agent', 'add', 'Reviewer', '--harness', 'claude-code', '--prompt-file', file]);
    let running: number[] = [];
    band.model.respond(REVIEWER, () => ((running = sessionProcesses(band)), say('Done.')));
    const { client, start } = await openWindow(band);
    const log: string[] = [];
    client.on(serverLog, ({ line }) => void log.push(line));
    await client.request(watchServer, {});
    await client.request(setSetting, { key: 'agents.releaseIdleSeconds', value: 0 });
    const room = await start('First.');
    const restart = async () => {
      await client.request(stopSession, { roomId: room.id, agent: 'Reviewer' });
      await client.request(startSession, { roomId: room.id, agent: 'Reviewer' });
      await room.rest();
    };
    await room.rest();
    assert.match(room.notices().join(), /may not fit the model/);
    for (const pid of running) await untilGone(pid);

    fs.writeFileSync(file, Buffer.from('Write in prose.\nCafé', 'latin1'));
    await room.send('Second.');
    await room.rest();
    assert.match(fs.readFileSync(copyOf(band, 'band-custom/SKILL.md'), 'utf8'), /Write in verse/);

    await restart();
    await room.send('Third.');
    await room.rest();
    const failure = await room.until(() => room.notices().find((text) => text.includes('could not start')));
    assert.match(failure, /^Reviewer could not start\. Its Markdown file does not pass[^/]*$/);
    const problem = `${file}:2: error: It is not UTF-8 text. Save it as UTF-8.`;
    assert.ok(log.includes(`Reviewer: ${problem}`), log.join('\n'));
    const checked = await band.run(['skills', 'check', '--agent', 'reviewer']);
    assert.deepEqual([checked.code, checked.stdout], [2, `${problem}\n`]);

    const data = join(band.bandHome, 'data');
    const hubFiles = fs.readdirSync(data).filter((name) => name.startsWith('hub.db'));
    const hub = Buffer.concat(hubFiles.map((name) => fs.readFileSync(join(data, name))));
    const stored = ['Markdown file does not pass', 'private-charter', 'Write in', 'Mind the details'];
    assert.deepEqual(
      stored.filter((text) => hub.includes(text)),
      [stored[0]],
    );

    fs.writeFileSync(file, 'Write in prose.\r\n');
    await restart();
    const styles = band.model
      .requestsFrom(REVIEWER)
      .map(({ instructions }) => /Write in (verse|prose)/.exec(instructions)?.[1]);
    assert.deepEqual(styles, ['verse', 'verse', 'prose']);
    assert.deepEqual(
      band.model
        .requestsFrom(REVIEWER)
        .map(({ latestInput }) => /added or removed: band-custom\./.test(latestInput)),
      [false, false, true],
    );
    assert.match(log.join('\n'), /private-charter\.md:1: warning: Its lines end in CRLF/);
  });

  it("leaves out a repository's skill that allows commands, until it is confirmed", async () => {
    const files = {
      '.band/team.yaml':
        'version: 1\nsquad: .squad\nmembers:\n  - { name: Reviewer, role: custom, harness: claude-code, skills: own }\n',
      'own/deploy/SKILL.md': '---\nname: deploy\ndescription: Deploys.\nallowed-tools: Bash\n---\nDeploy.\n',
      '.squad/team.md': '# Team\n\n## Members\n\n| Name | Role |\n| - | - |\n| Reviewer | Review |\n',
      '.squad/skills/notes/SKILL.md': '# Notes\n\nKeep notes on every review.\n',
      'web/README.md': '',
    };
    const band = await createTeam([], { files });
    band.model.respond(REVIEWER, () => say('Done.'));
    const cwd = join(band.project.path, 'web');
    const unattended = await band.run(['run', 'Review.'], { cwd });
    assert.match(unattended.stdout, /without the skills that can run commands \(deploy\)/, unattended.stderr);
    await band.run(['run', 'Review.', '--approve', 'all'], { cwd });
    const listed = band.model
      .requestsFrom(REVIEWER)
      .map(({ body }) => [...new Set(JSON.stringify(body).match(/band:(deploy|notes)/g))].sort());
    assert.deepEqual(listed, [['band:notes'], ['band:deploy', 'band:notes']]);
  });

  it('copies and checks skills with no server, and saves no folder that fails', async () => {
    const band = await createTeam([]);
    const environment = { BAND_HOME: join(band.root, 'unused') };
    const copied = await band.run(['skills', 'copy', 'band-engineer', 'mine', '--as', 'tester', '--json'], {
      environment,
    });
    const path = join(band.project.path, 'mine', 'tester');
    assert.deepEqual(jsonLines(copied.stdout), [
      { type: 'skill-copied', name: 'tester', from: 'band-engineer', path },
    ]);

    band.project.write(
      'mine/tester/SKILL.md',
      '---\nname: tester\ndescription: Tests: \x1b[2Jall\n---\nTest.\n',
    );
    const check = (...words: string[]) =>
      band.run(['skills', 'check', ...words], { environment: { ...environment, BAND_SESSION: '1' } });
    const [lenient, strict, own] = await Promise.all([
      check('mine'),
      check('mine', '--strict', '--json'),
      check(path, '--json'),
    ]);
    assert.equal(lenient.code, 0);
    assert.match(
      lenient.stdout,
      /^tester +Tests: <U\+001B>\[2Jall\n.*SKILL\.md:3: warning: .*\n.*passes: 1 skill, 1 warning/,
    );
    const [{ type, level, line }] = jsonLines(strict.stdout);
    assert.deepEqual([strict.code, type, level, line], [2, 'problem', 'error', 3]);
    assert.deepEqual(jsonLines(own.stdout).at(-1), {
      type: 'suggestion',
      path: join(band.project.path, 'mine'),
    });
    assert.ok(!fs.existsSync(environment.BAND_HOME));

    const added = await band.run(['agent', 'add', 'Reviewer', '--harness', 'codex', '--skills', path]);
    assert.equal(added.code, 2);
    assert.match(added.stderr, /nothing was saved\.\n.*one skill's own folder/);
  });
});
