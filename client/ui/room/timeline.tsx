/** The scrolling history of a room. It follows new entries until the person scrolls up. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { RoomView } from '../../../server/protocol/index.ts';
import { EndedApproval } from '../approvals/ended.tsx';
import { Button, Problem } from '../controls.tsx';
import { useAction } from '../use-action.ts';
import { ToolCalls } from './activity.tsx';
import { Message, Notice, WorkingText } from './messages.tsx';
import { toRows, type Row } from './rows.ts';

const NEAR_END_PIXELS = 24;

export function Timeline({ view, loadEarlier }: { view: RoomView; loadEarlier: () => Promise<void> }): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ following: true, top: 0, fromEnd: 0 }).current;
  const paging = useAction();

  const follow = (): void => {
    if (place.following) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  const notePlace = (): void => {
    if (!scroller.current) return;
    const { scrollHeight, scrollTop, clientHeight } = scroller.current;
    place.fromEnd = scrollHeight - scrollTop;
    // The event comes a frame late, when more may have arrived, so only a move upwards ends the following.
    if (place.fromEnd - clientHeight < NEAR_END_PIXELS) place.following = true;
    else if (scrollTop < place.top) place.following = false;
    place.top = scrollTop;
  };

  // An earlier page grows the list at its top, so the distance from the end is what keeps the place.
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight - place.fromEnd });
  }, [view.earlier]);
  useLayoutEffect(follow, [view.entries]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const showEarlier = (): void => {
    notePlace();
    place.following = false;
    paging.run(loadEarlier);
  };

  return (
    <div
      class="scroll timeline"
      role="log"
      aria-label="Room"
      tabIndex={0}
      ref={scroller}
      onScroll={notePlace}
    >
      {view.earlier !== null && (
        <div class="earlier">
          <Button unavailable={paging.running} onClick={showEarlier}>
            Show earlier messages
          </Button>
        </div>
      )}
      <Problem text={paging.problem} />
      {toRows(view.entries).map((row) => (
        <TimelineRow key={row.id} row={row} folder={view.room.folder} />
      ))}
    </div>
  );
}

function TimelineRow({ row, folder }: { row: Row; folder: string | null }): VNode | null {
  switch (row.type) {
    case 'message':
      return <Message message={row} />;
    case 'text':
      return <WorkingText entry={row} />;
    case 'tools':
      return <ToolCalls run={row} />;
    case 'notice':
      return <Notice notice={row} />;
    case 'approval':
      return <EndedApproval approval={row.approval} folder={folder} />;
    default:
      // A newer server may know more entries.
      row satisfies never;
      return null;
  }
}
