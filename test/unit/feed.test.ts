/** Which of a room's events `band run` tells, and in what order. */
import assert from 'node:assert/strict';
import { Feed, type News } from '../../client/sdk/feed.ts';
import {
  type ApprovalEnding,
  type ApprovalEntry,
  type Entry,
  reduceRoom,
  type RoomEvent,
  type RoomView,
  type Task,
  type ToolEntry,
} from '../../server/protocol/index.ts';

const start = { at: 100, lastSequence: 5, waiting: [{ id: 'inherited', at: 1 }] };
const agent = { id: 'engineer', name: 'Engineer' };
const emptyView: RoomView = {
  room: {
    id: 'room',
    title: '',
    folder: null,
    createdAt: 0,
    updatedAt: 0,
    participants: [],
    leadId: null,
    hostId: null,
    state: 'working',
    openTasks: 0,
    archived: false,
    unread: 0,
    cost: { usd: 0, knownUsd: 0, tokens: 0, unpricedTokens: 0 },
  },
  entries: [],
  earlier: null,
  tasks: [],
  approvals: [],
};

function message(sequence: number, at = 100): Entry {
  const from = { ...agent, kind: 'agent' } as const;
  return {
    type: 'message',
    id: `m${sequence}`,
    at,
    sequence,
    from,
    text: '',
    mentions: [],
    question: false,
    receipts: [],
    attachments: [],
  };
}

function tool(state: ToolEntry['state'], { at = 100, turnId = 'turn' } = {}): Entry {
  return {
    type: 'tool',
    id: 'tool',
    at,
    agent,
    turnId,
    kind: 'command',
    name: '',
    summary: '',
    state,
    output: '',
  };
}

function remark(streaming: boolean): Entry {
  return { type: 'text', id: 'remark', at: 100, agent, turnId: 'turn', text: 'Looking.', streaming };
}

function approval(at: number, ending: ApprovalEnding | null): ApprovalEntry {
  const request = { kind: 'plan', plan: '' } as const;
  const fields = { id: 'approval', at, roomId: 'room', agent, summary: '', request, covers: null, ending };
  return { type: 'approval', id: 'approval', at, approval: fields };
}

function roomWith(state: 'working' | 'idle'): RoomView['room'] {
  const session = { harness: 'codex', state } as const;
  return { ...emptyView.room, participants: [{ ...agent, kind: 'agent', role: 'engineer', session }] };
}

function task(number: number, status: Task['status']): Task {
  return { number, subject: '', detail: '', status, assignees: [] };
}

function label(news: News): string {
  if (news.type === 'task') return `task ${news.task.number} ${news.task.status}`;
  if (news.type === 'tool') return `tool ${news.state}`;
  if (news.type === 'approval') return news.approval.ending ? 'ended' : 'waiting';
  return news.id;
}

function check(given: Partial<RoomView>, changes: (Entry | RoomEvent)[], expected: string[]): void {
  const feed = new Feed(start);
  let view = { ...emptyView, ...given };
  const news = feed.begin(view.entries, view);
  for (const change of changes) {
    const event: RoomEvent = 'id' in change ? { type: 'entry', entry: change } : change;
    view = reduceRoom(view, event);
    news.push(...feed.next(event, view));
  }
  assert.deepEqual(news.map(label), expected);
}

describe("a run's feed", () => {
  const turnEnd = { type: 'room', room: roomWith('idle') } as const;
  const withdrawn = { type: 'withdrawn', reason: '' } as const;

  it('tells a message once, however often its receipts change', () =>
    check({ entries: [message(6)] }, [message(6), message(7), message(6), message(7)], ['m6', 'm7']));

  it("leaves out earlier runs, whatever the hub's clock says", () =>
    check({ entries: [message(5, 900), message(6, 1)] }, [message(4), tool('failed', { at: 99 })], ['m6']));

  it('tells only what is new in a second snapshot', () => {
    const view = { ...emptyView, entries: [message(6), message(7)] };
    check({ entries: [message(6)] }, [{ type: 'snapshot', view }], ['m6', 'm7']);
  });

  it('tells each state of a tool call once', () =>
    check({}, [tool('running'), tool('running'), tool('done'), tool('done')], ['tool running', 'tool done']));

  it('tells a remark when its agent goes on working', () =>
    check(
      {},
      [remark(true), remark(false), tool('running'), tool('done')],
      ['remark', 'tool running', 'tool done'],
    ));

  it('does not tell closing text twice', () =>
    check(
      { room: roomWith('working') },
      [
        tool('running'),
        message(6),
        remark(false),
        tool('failed'),
        { type: 'entry-removed', entryId: 'remark' },
        turnEnd,
      ],
      ['tool running', 'm6', 'tool failed'],
    ));

  it('tells every block of closing text that was not posted, once the turn has ended', () => {
    const blocks = [remark(false), { ...remark(false), id: 'second' }];
    const working = { type: 'room', room: roomWith('working') } as const;
    check({}, [...blocks, working, message(6), turnEnd, turnEnd], ['m6', 'remark', 'second']);
    check({ entries: blocks, room: roomWith('idle') }, [], ['remark', 'second']);
    check({}, [remark(false), tool('running', { turnId: 'next' })], ['remark', 'tool running']);
  });

  it('tells the text that still waits at the end of the run', () => {
    const feed = new Feed(start);
    assert.deepEqual([feed.entry(remark(false)), feed.end(), feed.end()], [[], [remark(false)], []]);
  });

  it('tells the end of an approval that waited when the run began', () =>
    check({ entries: [{ ...approval(1, withdrawn), id: 'inherited' }] }, [], ['ended']));

  it('follows an older approval that still waits to its end', () =>
    check(
      { approvals: [approval(1, null).approval] },
      [approval(1, null), approval(1, withdrawn)],
      ['waiting', 'ended'],
    ));

  it('leaves out the end of an approval from an earlier run', () => check({}, [approval(1, withdrawn)], []));

  it('tells open tasks, then changes', () => {
    const tasks = [task(1, 'completed'), task(2, 'completed')];
    check(
      { tasks: [task(1, 'completed'), task(2, 'pending')] },
      [{ type: 'tasks', tasks }],
      ['task 2 pending', 'task 2 completed'],
    );
  });
});
