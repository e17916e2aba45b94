/** A room's history: joins the feed to the pages that the visit holds, and to the read mark. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { Banner, Button, Progress } from '../controls.tsx';
import type { RoomVisit } from '../state/room-visit.ts';
import type { Store } from '../state/store.ts';
import { Feed, type FeedPlace } from './feed.tsx';
import { attributesOf, RowContent } from './row-content.tsx';
import { lastEntryId, toRows, type Row } from './rows.ts';

/** A page is asked for this many rows before it is drawn. Twice as many are kept, or it would go again at once. */
const ROWS_AHEAD = 10;

interface TimelineProps {
  store: Store;
  visit: RoomVisit;
  onLeave: (side: 'before' | 'after') => void;
}

export function Timeline({ store, visit, onLeave }: TimelineProps): VNode {
  const view = visit.view.value;
  const destination = visit.destination.value;
  const failure = visit.failure.value;
  const busy = visit.loading.value;
  const previous = useRef<Row[]>([]);
  const rows = useMemo(() => toRows(view?.entries ?? [], previous.current), [view?.entries]);
  previous.current = rows;
  const toggledFolds = useMemo(() => new Set<string>(), []);

  useLayoutEffect(() => {
    const check = (): void => visit.readMark.check();
    window.addEventListener('focus', check);
    document.addEventListener('visibilitychange', check);
    return () => {
      visit.forgetPlace();
      window.removeEventListener('focus', check);
      document.removeEventListener('visibilitychange', check);
    };
  }, [visit]);

  function onPlace({ drawn, inSight, following }: FeedPlace): void {
    const messages = rows.slice(inSight.first, inSight.last + 1).filter((row) => row.type === 'message');
    const newest = view?.later === null ? rows.findLast((row) => row.type === 'message') : undefined;
    visit.readMark.noteInSight(newest && messages.includes(newest) ? newest.sequence : 0);
    const kept = rows.slice(Math.max(0, drawn.first - 2 * ROWS_AHEAD), drawn.last + 1 + 2 * ROWS_AHEAD);
    const last = kept.at(-1);
    visit.notePlace({
      firstId: kept[0]?.id ?? '',
      lastId: last ? lastEntryId(last) : '',
      nearStart: drawn.first < ROWS_AHEAD,
      nearEnd: drawn.last >= rows.length - ROWS_AHEAD,
      readingSequence: following ? undefined : messages[0]?.sequence,
    });
  }

  return (
    <div class="timeline-frame">
      {busy && <Progress label="Loading messages" />}
      {failure && (
        <Banner level="error" text={`The messages could not be loaded. ${failure.text}`}>
          <Button onClick={failure.retry}>Try again</Button>
        </Banner>
      )}
      {destination && rows.length === 0 && !busy && !failure && (
        <p class="timeline-empty description">
          {visit.isFiltered ? 'Nothing in this room matches the filter.' : 'No messages yet.'}
        </p>
      )}
      {view && destination && (
        <Feed
          {...{ rows, busy, destination, attributesOf, onPlace, onLeave }}
          heldEntries={view.entries.length}
          reachesLatest={view.later === null}
          draw={(row) => <RowContent {...{ store, visit, row, toggledFolds }} />}
          onShowLatest={() => visit.showLatest()}
        />
      )}
      <Arrival visit={visit} />
    </div>
  );
}

/** A feed is no live region, or each page and each recycled row would be read out. */
function Arrival({ visit }: { visit: RoomVisit }): VNode {
  const message = visit.arrival.value;
  return (
    <div class="spoken" aria-live="polite">
      {message && <span key={message.id}>{message.from.name} sent a message</span>}
    </div>
  );
}
