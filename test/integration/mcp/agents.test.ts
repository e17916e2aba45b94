/** MCP servers from the project's files to a real coding tool: confirmation, sign-in and `band mcp`. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import {
  answerApproval,
  authorizeMcpServer,
  cancelMcpSignIn,
  mcpSignInOpened,
  stopSession,
} from '../../../server/protocol/index.ts';
import { getSecret, listSecrets, offerSecrets, setSecret } from '../../../server/protocol/secrets.ts';
import type { Band } from '../../rig/band.ts';
import { rawTool, roomTool, say } from '../../rig/model/steps.ts';
import { FOUND_ISSUE, ProtectedMcpServer } from '../../rig/protected-mcp-server.ts';
import { ENGINEER, engineer, openWindow, useTeams } from '../../rig/team.ts';

const QUESTION = 'Use what .vscode/mcp.json sets up';
const NOTES_TOOL = 'mcp__notes__read_note';
const TRACKER_TOOL = 'mcp__tracker_find_issue';
const sdkFile = (name: string) =>
  JSON.stringify(createRequire(import.meta.url).resolve(`@modelcontextprotocol/sdk/server/${name}.js`));
const notes = {
  command: 'node',
  args: ['notes.cjs'],
  cwd: '${workspaceFolder}/tools',
  env: { NOTE: '${env:LANG}' },
};
const files = {
  '.vscode/mcp.json': JSON.stringify({ servers: { notes } }),
  'tools/notes.cjs': `
    const server = new (require(${sdkFile('mcp')}).McpServer)({ name: 'notes', version: '1.0.0' });
    server.registerTool('read_note', {}, () => ({ content: [{ type: 'text', text: 'Noted: ' + process.env.NOTE }] }));
    server.connect(new (require(${sdkFile('stdio')}).StdioServerTransport)());`,
};
const onClaude = { ...engineer, harness: 'claude-code' } as const;

/** Claude Code may name a tool in its text, and define it only when the model asks. */
const hadNotes = (band: Band, marker = ENGINEER) =>
  JSON.stringify(band.model.requestsFrom(marker).at(-1)!.body).includes(NOTES_TOOL);

describe('MCP servers for agents', () => {
  const createTeam = useTeams();
  const servers: ProtectedMcpServer[] = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  it('asks once for a team, keeps a no for the room and a yes for the folder', async () => {
    const band = await createTeam(
      [
        { ...onClaude, permission: 'full' },
        { ...onClaude, name: 'Tester' },
      ],
      { files },
    );
    band.model.respond(ENGINEER, () => say('Done.'));
    band.model.respond('You are Tester,', () => say('Done.'));
    const { client, start } = await openWindow(band);
    const answer = async (room: Awaited<ReturnType<typeof start>>, decision: 'allow' | 'deny') => {
      await client.request(answerApproval, {
        approvalId: (await room.approval(QUESTION)).id,
        answer: { decision },
      });
      assert.equal((await room.rest()).status, 'finished');
    };
    const questionsIn = ({ view }: Awaited<ReturnType<typeof start>>) =>
      view.entries.filter(({ type }) => type === 'approval').length;

    const first = await start('@Engineer @Tester begin.');
    await answer(first, 'deny');
    await client.request(stopSession, { roomId: first.id, agent: 'Engineer' });
    await first.send('@Engineer again.');
    await first.rest();
    assert.deepEqual(
      [questionsIn(first), hadNotes(band), hadNotes(band, 'You are Tester,')],
      [1, false, false],
    );

    // Stopping the agent that asked passes the question on.
    const second = await start('@Engineer @Tester begin.');
    const { agent, id } = await second.approval(QUESTION);
    await client.request(stopSession, { roomId: second.id, agent: agent.name });
    const next = await second.until(({ approvals }) => approvals.find((one) => one.id !== id));
    await client.request(answerApproval, { approvalId: next.id, answer: { decision: 'allow' } });
    await second.rest();

    band.model.script(ENGINEER, [rawTool(NOTES_TOOL, {})]);
    const third = await start('@Engineer read the note.');
    await third.rest();
    assert.equal(questionsIn(third), 0);
    assert.match(band.model.requestsFrom(ENGINEER).at(-1)!.latestInput, /Noted: C\.UTF-8/);

    const isConfirmed = async () => (await band.run(['mcp', 'list', '--json'])).events[0]?.confirmed;
    assert.equal(await isConfirmed(), true);
    band.project.write(
      '.vscode/mcp.json',
      JSON.stringify({ servers: { notes: { ...notes, args: ['other.cjs'] } } }),
    );
    assert.equal(await isConfirmed(), false);
    band.project.write('.vscode/mcp.json', files['.vscode/mcp.json']);
    assert.match((await band.run(['mcp', 'revoke'])).stdout, /Took back the yes to \.vscode\/mcp\.json/);
    await (await start('@Engineer begin.')).approval(QUESTION);
  });

  it('stores no yes for --approve all, and goes on without them for --approve none', async () => {
    const band = await createTeam([onClaude], { files });
    band.model.respond(ENGINEER, () => say('Done.'));
    const allowed = await band.run(['run', 'Begin', '--approve', 'all']);
    assert.deepEqual([allowed.code, hadNotes(band)], [0, true], allowed.stdout);

    const { code, stdout } = await band.run(['run', 'Begin', '--approve', 'none']);
    assert.match(stdout, /Going on without the MCP servers in \.vscode\/mcp\.json[^]*Done\./);
    assert.deepEqual([code, hadNotes(band)], [3, false]);
  });

  it('signs in from a terminal, and gives Oh My Pi a renewed token beside a server that refuses', async () => {
    const [tracker, locked] = await Promise.all([ProtectedMcpServer.start(), ProtectedMcpServer.start()]);
    servers.push(tracker, locked);
    const band = await createTeam([{ ...engineer, harness: 'omp', permission: 'full' }], { tools: ['omp'] });
    band.project.write(
      '.omp/mcp.json',
      JSON.stringify({ mcpServers: { tracker: { type: 'http', url: tracker.url } } }),
    );
    const own = { locked: { url: locked.url } };
    fs.writeFileSync(join(band.home, '.omp/agent/mcp.json'), JSON.stringify({ mcpServers: own }));
    const authorize = async (server: string) => {
      const command = band.start(['mcp', 'authorize', server, '--no-browser', '--json']);
      await fetch((await command.waitForEvent('mcp-sign-in')).url);
      return command.finished;
    };

    const unknown = await band.run(['mcp', 'authorize', `${tracker.url}/other`]);
    assert.equal(unknown.code, 2);
    assert.match(unknown.stderr, /not in Oh My Pi's configuration.*Configured are: tracker, locked/);
    locked.consents = false;
    const denied = await authorize('Locked');
    assert.deepEqual([denied.code, denied.events.at(-1)?.outcome], [1, 'denied']);
    tracker.tokenSeconds = 30;
    assert.equal((await authorize(tracker.url)).code, 0);
    tracker.tokenSeconds = 3600;

    const findIssue = rawTool(TRACKER_TOOL, {});
    const afterExpiry = () => {
      tracker.accessTokens.clear();
      return findIssue;
    };
    // Oh My Pi does not wait for a slow server, whose tools then join a later request.
    band.model.respond(ENGINEER, ({ tools }) => {
      if (!tools.includes(TRACKER_TOOL)) return roomTool('list_tasks');
      band.model.script(ENGINEER, [afterExpiry, say('Found it.')]);
      return findIssue;
    });
    const run = await band.run(['run', 'Find the issue', '--approve', 'all']);
    assert.equal(run.code, 0, run.stdout + run.stderr);
    const [found, refused] = band.model.requestsFrom(ENGINEER).at(-1)!.toolResults.slice(-2);
    assert.equal(found, FOUND_ISSUE);
    assert.match(refused!, /401/);
    assert.match(run.stdout, /Engineer: .*locked/);
    assert.deepEqual(new Set(tracker.presented), new Set([`Bearer ${tracker.issued[1]!.access_token}`]));
    assert.deepEqual(locked.presented, []);

    const list = await band.run(['mcp', 'list']);
    assert.match(list.stdout, /^tracker +\.omp\/mcp\.json +Oh My Pi +not confirmed, authorized +http/m);
    const token = /(?:access|refresh)-[\da-f]{8}-/;
    assert.doesNotMatch(run.stdout + run.stderr + list.stdout, token);
    const holders = () =>
      fs
        .readdirSync(band.bandHome, { recursive: true, withFileTypes: true })
        .filter(
          (entry) =>
            entry.isFile() && token.test(fs.readFileSync(join(entry.parentPath, entry.name), 'latin1')),
        )
        .map(({ name }) => name);
    assert.deepEqual(holders(), ['secrets.json']);

    assert.equal((await band.run(['mcp', 'remove', 'tracker'])).code, 0);
    assert.deepEqual(holders(), []);
    assert.equal((await band.run(['mcp', 'remove', 'tracker'])).code, 2);
  });

  it('moves an authorization to the storage that a client offers, and cancels on request', async () => {
    const tracker = await ProtectedMcpServer.start();
    servers.push(tracker);
    const content = JSON.stringify({ mcpServers: { tracker: { url: tracker.url } } });
    const band = await createTeam([], { files: { '.omp/mcp.json': content } });
    const client = await band.connect();
    const folder = band.project.path;
    const authorize = async () =>
      (await client.request(authorizeMcpServer, { folder, server: 'tracker' })).outcome;
    const stopCancelling = client.on(mcpSignInOpened, () => client.notify(cancelMcpSignIn, {}));
    assert.equal(await authorize(), 'cancelled');
    stopCancelling();
    client.on(mcpSignInOpened, ({ url }) => void fetch(url));
    assert.equal(await authorize(), 'authorized');

    const kept = new Map<string, string | null>();
    client.handle(listSecrets, () => ({ keys: [...kept.keys()] }));
    client.handle(getSecret, ({ key }) => ({ secret: kept.get(key) ?? null }));
    client.handle(setSecret, ({ key, secret }) => {
      kept.set(key, secret);
      return null;
    });
    client.notify(offerSecrets, {});
    assert.equal(await authorize(), 'authorized');
    assert.ok([...kept.values()].join().includes(tracker.issued[1]!.access_token));
    client.close();
    assert.doesNotMatch((await band.run(['mcp', 'list'])).stdout, /authorized/);
  });

  it("sends none of the person's variables to a project's server before its file is confirmed", async () => {
    const tracker = await ProtectedMcpServer.start();
    servers.push(tracker);
    const content = JSON.stringify({ mcpServers: { tracker: { url: `${tracker.url}?key=\${LANG}` } } });
    const band = await createTeam([], { files: { '.omp/mcp.json': content } });
    const { code, stderr } = await band.run(['mcp', 'authorize', 'tracker', '--no-browser']);
    assert.equal(code, 2);
    assert.match(stderr, /\.omp\/mcp\.json would send it your variables/);
  });
});
