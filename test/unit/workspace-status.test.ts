/** From hook events to a workspace's status. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { summarizeRooms } from '../../client/vscode/room-summary.ts';
import { recordEvent } from '../../server/harness/hooks/events.ts';
import { type RunReport, RunReports } from '../../server/harness/hooks/reports.ts';
import { WorkspaceStatuses } from '../../server/team/workspace-status.ts';

const HOUR = 60 * 60 * 1000;

describe("a workspace's status", () => {
  let root: string;
  let project: string;
  let reports: RunReports;
  let statuses: WorkspaceStatuses;

  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-')));
    project = join(root, 'project');
    fs.mkdirSync(join(project, 'src'), { recursive: true });
    reports = new RunReports(root);
    statuses = new WorkspaceStatuses(root, assert.fail);
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  const activities = () => statuses.statusOf(project).runs.map(({ activity }) => activity);
  function after(name: string, fields: object = {}): string[] {
    recordEvent(reports, { session_id: 'one', cwd: project, hook_event_name: name, ...fields }, {});
    return activities();
  }
  function given(fields: Partial<RunReport>): string[] {
    const at = Date.now() - 1000;
    const report = { sessionId: 'one', cwd: project, since: at, at, attended: true };
    reports.put({ version: 1, activity: 'working', ...report, ...fields });
    return activities();
  }

  it('names the latest tool only while that turn works', () => {
    const toolAfter = (name: string, fields?: object) => {
      after(name, fields);
      return statuses.statusOf(project).runs[0]!.tool;
    };
    assert.equal(toolAfter('PreToolUse', { tool_name: 'Read' }), 'Read');
    assert.equal(toolAfter('PostToolUse', { tool_name: 'Bash' }), 'Bash');
    assert.equal(toolAfter('PermissionRequest', { tool_name: 'Edit' }), undefined);
    assert.equal(toolAfter('UserPromptSubmit'), undefined);
  });

  it('follows each event', () => {
    const steps = [
      ['UserPromptSubmit', {}, 'working'],
      ['PreToolUse', { tool_name: 'Bash' }, 'working'],
      ['PermissionRequest', { tool_name: 'Bash' }, 'permission'],
      ['PostToolUse', { tool_name: 'Read', agent_id: 'beside' }, 'permission'],
      ['PostToolUse', { tool_name: 'Read' }, 'permission'],
      ['PostToolUse', { tool_name: 'Bash' }, 'working'],
      ['PreToolUse', { tool_name: 'AskUserQuestion' }, 'question'],
      ['PermissionRequest', { tool_name: 'AskUserQuestion' }, 'question'],
      ['PostToolUse', { tool_name: 'AskUserQuestion' }, 'working'],
      ['PreToolUse', { tool_name: 'ExitPlanMode' }, 'plan'],
      ['Stop', {}, 'finished'],
      ['SomethingNew', {}, 'finished'],
      ['UserPromptSubmit', { cwd: 'relative' }, 'finished'],
    ] as const;
    for (const [name, fields, expected] of steps) assert.deepEqual(after(name, fields), [expected], name);
  });

  it('counts a subfolder, a link and another letter case, and no neighbour', () => {
    fs.symlinkSync(join(project, 'src'), join(root, 'link'), 'junction');
    fs.mkdirSync(`${project}-notes`);
    const inside = [
      `${project}/`,
      join(project, 'src'),
      join(project, 'gone'),
      join(root, 'link'),
      join(root, 'PROJECT'),
    ];
    const outside = [root, `${project}-notes`, `${project}/../project-notes`, `${project}-gone`];
    assert.deepEqual(
      [...inside, ...outside].filter((cwd) => after('Stop', { cwd }).length > 0),
      inside,
    );
  });

  it('puts what needs attention first, and dismisses only that, only here', () => {
    for (const session_id of ['../a', '../A']) after('Stop', { session_id });
    after('Stop', { session_id: 'elsewhere', cwd: root });
    assert.deepEqual(after('UserPromptSubmit'), ['finished', 'finished', 'working']);
    statuses.dismiss(project, '../a');
    assert.deepEqual(
      [statuses.statusOf(project).status, activities()],
      ['needs-attention', ['finished', 'working']],
    );
    statuses.dismiss(project);
    assert.deepEqual(
      [statuses.statusOf(project).status, statuses.statusOf(root).runs.length],
      ['working', 2],
    );
  });

  it("goes by Claude Code's own record of its process where that is newer than the last event", () => {
    const own = { pid: process.pid, record: join(root, 'record.json') };
    const says = (status: string, more = {}) =>
      fs.writeFileSync(
        own.record,
        JSON.stringify({ sessionId: 'one', status, statusUpdatedAt: Date.now(), ...more }),
      );
    says('idle');
    assert.deepEqual(given({ process: own }), ['stopped']);
    assert.deepEqual(given({ process: own, activity: 'finished' }), ['finished']);
    says('idle', { statusUpdatedAt: 0 });
    assert.deepEqual(given({ process: own }), ['working']);
    assert.deepEqual(given({ process: own, at: Date.now() - 60_000 }), ['stopped']);
    assert.deepEqual(given({ process: own, at: Date.now() - 60_000, agentId: 'background' }), ['working']);
    says('busy');
    assert.deepEqual(given({ process: own, activity: 'permission' }), ['working']);
    assert.deepEqual(given({ process: own, at: Date.now() - 2 * HOUR }), ['working']);
    says('busy', { statusUpdatedAt: 0 });
    assert.deepEqual(given({ process: own, activity: 'permission' }), ['permission']);
    says('idle', { sessionId: 'cleared' });
    assert.deepEqual(given({ process: own, activity: 'finished' }), []);
    assert.deepEqual(given({ process: own, activity: 'finished', attended: false }), ['finished']);
  });

  it('drops a silent run, passes over damaged and newer files, and prunes old ones', () => {
    assert.deepEqual(given({ at: Date.now() - 2 * HOUR }), []);
    const newer = JSON.stringify({ ...reports.get('one'), version: 2, activity: 'finished' });
    for (const [name, content] of Object.entries({
      'newer.json': newer,
      'null.json': 'null',
      'old.tmp': '{',
    })) {
      fs.writeFileSync(join(reports.folder, name), content);
    }
    const old = new Date(Date.now() - 25 * HOUR);
    for (const name of ['one.json', 'old.tmp']) fs.utimesSync(join(reports.folder, name), old, old);
    assert.deepEqual(activities(), []);
    assert.deepEqual(fs.readdirSync(reports.folder).sort(), ['newer.json', 'null.json']);
  });

  it('ranks in the status bar below a chat that needs the person, and above one that works', () => {
    const room = (state: 'working' | 'paused') => [{ id: 'room', state, unread: 0, archived: false }];
    const runs = [{ status: 'needs-attention' }, { status: 'working' }] as const;
    assert.deepEqual(summarizeRooms(room('working'), [...runs]), {
      status: 'needs-attention',
      roomId: undefined,
      badge: 0,
      tooltip: '1 Claude Code run needs attention, 1 chat is working, 1 Claude Code run is working',
    });
    assert.equal(summarizeRooms(room('paused'), [...runs]).status, 'needs-you');
    assert.equal(summarizeRooms([], [runs[1]]).status, 'working');
  });
});
