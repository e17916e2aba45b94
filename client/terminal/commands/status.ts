/** `band status`: what works, and what needs the person, in one folder. */
import { relative, resolve } from 'node:path';
import * as sdk from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print } from '../output.ts';
import { bold, dim, yellow } from '../show/style.ts';
import { dateAndTime, printableLine, shortId, table } from '../show/text.ts';
import { shownState } from '../show/work.ts';
import { describeHooks } from './hooks.ts';

type Status = sdk.WorkspaceStatus['status'];

const titles: Record<Status, string> = {
  idle: 'Idle',
  working: 'Working',
  'needs-attention': 'Needs attention',
};

export async function status(path = '.', options: OutputOptions & { dismiss?: boolean }): Promise<void> {
  const place = { folder: resolve(path) };
  const [workspace, listed, hooks] = await withServer(async (client) => {
    if (options.dismiss) await client.request(sdk.dismissWorkspaceStatus, place);
    return Promise.all([
      client.request(sdk.getWorkspaceStatus, place),
      client.request(sdk.listRooms, place),
      client.request(sdk.getHooks, {}),
    ]);
  });
  const { folder, runs } = workspace;
  const rooms = listed.rooms.filter(({ archived }) => !archived);
  const statuses = [workspace.status, ...rooms.map(statusOfRoom)];
  const overall = (['needs-attention', 'working'] as const).find((each) => statuses.includes(each)) ?? 'idle';

  const line = {
    type: 'status',
    folder,
    status: overall,
    runs,
    rooms: rooms.map(({ id, title, state, unread, unverified }) => ({
      id,
      title,
      state,
      unread,
      unverified,
    })),
    hooks: hooks.state,
  };
  const hints = [
    ...(hooks.installed ? [] : [describeHooks(hooks)]),
    ...(hooks.problem ? [hooks.problem] : []),
  ];
  print(options, line, [
    `${bold(overall === 'needs-attention' ? yellow(titles[overall]) : titles[overall])}: ${printableLine(folder)}`,
    ...showRooms(rooms),
    ...showRuns(workspace),
    ...hints.flatMap((hint) => ['', dim(printableLine(hint))]),
  ]);
}

function statusOfRoom(room: sdk.Room): Status {
  const state = shownState(room);
  if (state === 'unverified' || sdk.statesThatNeedThePerson.includes(state)) return 'needs-attention';
  return state === 'working' ? 'working' : 'idle';
}

function showRooms(rooms: sdk.Room[]): string[] {
  if (rooms.length === 0) return [];
  const active = rooms.filter((room) => shownState(room) !== 'quiet');
  const rows = active.map((room) => [shortId(room.id), shownState(room), sdk.oneLine(room.title, 50)]);
  return ['', `Rooms: ${rooms.length}, ${rooms.length - active.length} of them quiet`, ...showRows(rows)];
}

function showRuns({ folder, status, runs }: sdk.WorkspaceStatus): string[] {
  if (runs.length === 0) return [];
  const rows = runs.map((run) => {
    const below = relative(folder, run.cwd);
    const place = below.startsWith('..') ? run.cwd : below;
    return [
      shortId(run.sessionId),
      sdk.describeRun(run) + (run.tool ? ` (${run.tool})` : ''),
      `since ${dateAndTime(run.since)}`,
      place && `in ${place}`,
    ];
  });
  const dismissal = status === 'needs-attention' ? [dim('Once you have looked: band status --dismiss')] : [];
  return ['', 'Claude Code outside Band:', ...showRows(rows), ...dismissal];
}

function showRows(rows: string[][]): string[] {
  return table(rows.map((row) => row.map(printableLine))).map((row) => `  ${row}`);
}
