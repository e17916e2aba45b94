/** `band sessions` at its edges: whose environment counts, bad input, and a resume that is refused or repeated. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { listAgents, listRooms, listSessions, openHost, resumeSession } from '../../../client/sdk/index.ts';
import { createBand, type Band } from '../../rig/band.ts';
import { say } from '../../rig/model/steps.ts';
import { runOutsideBand } from '../../rig/outside-run.ts';

describe('band sessions', () => {
  let band: Band;
  beforeEach(async () => {
    band = await createBand();
    band.model.respond('', () => say('Done.'));
  });
  afterEach(() => band.dispose());

  async function refused(words: string[], message: RegExp, code = 2): Promise<void> {
    const result = await band.run(['sessions', ...words]);
    assert.match(result.stderr, message);
    assert.deepEqual([result.code, result.stdout], [code, '']);
  }

  it("reads with the command's own environment, runs no hook, and refuses bad input", async () => {
    assert.equal((await band.run(['sessions'])).stdout, 'This folder has no past sessions.\n');
    const environment = { CLAUDE_CONFIG_DIR: join(band.root, 'other') };
    await runOutsideBand(band, 'claude-code', 'Kept elsewhere', { environment });
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook-ran' }] }] };
    band.project.write('.claude/settings.json', JSON.stringify({ hooks }));

    const listed = await band.run(['sessions'], { environment });
    assert.match(listed.stdout, /^SESSION .*\n[\da-f-]{13} +claude-code .* main +- +Kept elsewhere\n$/);
    assert.equal(listed.stderr, '');
    const shown = await band.run(['sessions', 'show', 'latest', '--offset', '1'], { environment });
    assert.match(shown.stdout, /\nClaude Code .*\n {2}Done\.\n\nMessages 2 to 2 of 2\.\n$/);
    assert.ok(!band.project.exists('hook-ran'));

    await refused(['latest'], /This folder has no past sessions/);
    await refused(['show', '../x'], /No session in .* has the id \.\.\/x/);
    await refused(['latest', '--tail', '0'], /1 or more/);
    await refused(['latest', '--tail', '1', '--limit', '1'], /cannot be used with/);
  });

  it("resumes with a member of this project's team, and never another's", async () => {
    await runOutsideBand(band, 'claude-code', 'Begin');
    const teamOf = (name: string) => `members: [{ name: ${name}, role: engineer, harness: claude-code }]`;
    band.project.write('other/.band/team.yaml', teamOf('Stranger'));
    await band.run(['agent', 'list'], { cwd: join(band.project.path, 'other') });
    band.project.write('.band/team.yaml', teamOf('Builder'));
    assert.match((await band.run(['sessions', 'resume', 'latest', 'Go on'])).stdout, /with Builder\n/);
  });

  it('makes nothing when a resume is refused, and runs a conversation in one room only', async () => {
    await runOutsideBand(band, 'claude-code', 'Begin');
    await band.run(['agent', 'add', 'Other', '--harness', 'codex']);
    const client = await band.connect();
    const folder = band.project.path;
    const sessionId = (await client.request(listSessions, { folder })).sessions[0]?.id ?? '';
    await refused(['resume', sessionId], /Give the first message/);
    await refused(
      ['resume', sessionId, 'Go', '--agent', 'Other'],
      /Other runs on Codex, and this session needs/,
    );
    await refused(['resume', sessionId, '@Nobody go'], /Nobody here is named/);
    await assert.rejects(client.request(resumeSession, { sessionId, text: 'Go' }), { reason: 'not-host' });

    await client.request(openHost, { kind: 'editor', folder, trusted: true });
    const resume = () => client.request(resumeSession, { sessionId, text: 'Go on', idempotencyKey: 'once' });
    const [first, repeat] = await Promise.all([resume(), resume()]);
    assert.deepEqual([first.agent.name, first.agentAdded], ['ClaudeCode', true]);
    assert.equal(repeat.message.id, first.message.id);
    const followed = await band.run(['sessions', 'resume', sessionId, '--json']);
    assert.deepEqual([followed.code, followed.events[0]?.id], [0, first.room.id]);
    const again = await band.run(['sessions', 'resume', 'latest', 'Once more', '--json']);
    assert.deepEqual([again.code, again.events[0]?.id], [0, first.room.id]);
    assert.equal((await client.request(listRooms, {})).rooms.length, 1);
    assert.equal((await client.request(listSessions, { folder })).total, 1);
  });

  it('says so, and asks no model, when the tool cannot resume', async () => {
    await runOutsideBand(band, 'codex', 'Begin');
    const requests = band.model.requests.length;
    const root = join(band.home, '.codex', 'sessions');
    const file = fs
      .readdirSync(root, { recursive: true, encoding: 'utf8' })
      .find((one) => one.endsWith('.jsonl'));
    const path = join(root, file ?? '');
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace(/"id":"[^"]+"/, '"id":"damaged"'));
    await refused(
      ['resume', 'latest', 'Go on'],
      /not resumed, and nothing was sent\. Codex would not open it/,
      1,
    );

    const client = await band.connect();
    assert.deepEqual((await client.request(listRooms, {})).rooms, []);
    assert.deepEqual((await client.request(listAgents, {})).agents, []);
    assert.equal(band.model.requests.length, requests);
  });
});
