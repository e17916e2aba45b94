/** What a row of the timeline holds, and what it is called. */
import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { EndedApproval } from '../approvals/ended.tsx';
import { Attachments } from '../attachments/attachments.tsx';
import { TurnChanges } from '../changes/turn-changes.tsx';
import { Problem } from '../controls.tsx';
import { FoldMemory } from '../fold.tsx';
import { openFile } from '../shell.ts';
import type { RoomVisit } from '../state/room-visit.ts';
import type { Store } from '../state/store.ts';
import { Markdown } from '../text/markdown.ts';
import { useAction } from '../use-action.ts';
import { ChecksRun } from '../work/checks-run.tsx';
import { ResultCard } from '../work/result-card.tsx';
import { Review } from '../work/review.tsx';
import { ToolCalls } from './activity.tsx';
import { CostLine } from './cost.tsx';
import { Message, Notice, WorkingText } from './messages.tsx';
import { RetryGivenUp } from './retry-given-up.tsx';
import type { Row } from './rows.ts';

interface InVisit {
  store: Store;
  visit: RoomVisit;
}

export function attributesOf(row: Row): { class: string; 'aria-label': string } {
  switch (row.type) {
    case 'message':
      return { class: `message from-${row.from.kind}`, 'aria-label': `Message from ${row.from.name}` };
    case 'text':
      return { class: 'activity', 'aria-label': `Working notes of ${row.agent.name}` };
    case 'tools':
      return { class: 'activity', 'aria-label': `Tool calls of ${row.agent.name}` };
    case 'approval':
      return { class: 'activity', 'aria-label': `Request of ${row.approval.agent.name}` };
    case 'cost':
      return { class: 'activity', 'aria-label': 'Cost' };
    case 'changes':
      return { class: 'activity work', 'aria-label': `Changes by ${row.agent.name}` };
    case 'checks':
      return { class: 'activity work', 'aria-label': 'Checks' };
    case 'review':
      return { class: 'activity work', 'aria-label': `Review by ${row.agent.name}` };
    case 'result':
      return { class: 'activity work', 'aria-label': 'Result' };
    default:
      return { class: 'activity', 'aria-label': 'Notice' };
  }
}

/** Drawn again only when its own row changes. */
export function RowContent(props: InVisit & { row: Row; toggledFolds: Set<string> }): VNode {
  const { store, visit, row, toggledFolds } = props;
  return useMemo(
    () => (
      <FoldMemory.Provider value={{ id: row.id, toggledIds: toggledFolds }}>
        {contentOf(row, { store, visit })}
      </FoldMemory.Provider>
    ),
    [row],
  );
}

function contentOf(row: Row, { store, visit }: InVisit): VNode | null {
  switch (row.type) {
    case 'message':
      return (
        <Message
          owner={visit.room.peek()?.participants.find(({ id }) => id === row.from.id)?.owner?.name}
          message={row}
        >
          {row.text && <Words {...{ store, visit }} authorId={row.from.id} text={row.text} />}
          <Attachments store={store} roomId={visit.roomId} attachments={row.attachments} />
          <RetryGivenUp {...{ store, visit }} receipts={row.receipts} />
        </Message>
      );
    case 'text':
      return (
        <WorkingText entry={row}>
          <Words {...{ store, visit }} authorId={row.agent.id} text={row.text} />
        </WorkingText>
      );
    case 'tools':
      return <ToolCalls run={row} />;
    case 'notice':
      return <Notice notice={row} />;
    case 'cost':
      return <CostLine cost={row.cost} />;
    case 'approval':
      return <EndedApproval approval={row.approval} folder={visit.room.peek()?.folder ?? null} />;
    case 'changes':
      return <TurnChanges turn={row} />;
    case 'checks':
      return <ChecksRun run={row} />;
    case 'review':
      return (
        <Review review={row}>
          <Words {...{ store, visit }} authorId={row.agent.id} text={row.text} />
        </Review>
      );
    case 'result':
      return <ResultCard store={store} roomId={visit.roomId} result={row} />;
    default:
      row satisfies never;
      return null;
  }
}

function Words({ store, visit, authorId, text }: InVisit & { authorId: string; text: string }): VNode {
  const opening = useAction();
  const link = store.link.value;
  // As one string, because the room changes with every step of a turn and its names hardly ever.
  const roster = useComputed(() => visit.room.value?.participants.map(({ name }) => name).join('\n'));
  const hasEditor = link.state === 'connected' && link.abilities.includes('editor');
  const onOpenFile = (path: string, line?: number, column?: number): void => {
    // An agent in a worktree means its own copy of the file.
    const agentId = visit.room.peek()?.worktrees?.find((each) => each.agentId === authorId)?.agentId;
    opening.run(() =>
      store.transport.request(openFile, { roomId: visit.roomId, agentId, path, line, column }),
    );
  };
  return (
    <>
      <Markdown
        text={text}
        names={roster.value?.split('\n')}
        onOpenFile={hasEditor ? onOpenFile : undefined}
      />
      <Problem text={opening.problem} />
    </>
  );
}
