/** The Sessions tab: the conversations that the coding tools keep of this folder, with a filter. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { count, harnessTitles, type PastSession } from '../../../server/protocol/index.ts';
import { Banner, Button, Icon, Progress } from '../controls.tsx';
import { ItemList } from '../item-list.tsx';
import type { Store } from '../state/store.ts';
import { Time } from '../time.tsx';
import './sessions.css';
import { sessionKey, type PastSessions } from './state.ts';

const ROWS_AT_ONCE = 100;

/** Asks again whenever the person comes to the tab, or back to the window. */
export function useFreshSessions({ link, navigation, pastSessions }: Store): void {
  const isShown = navigation.tab.value === 'sessions' && link.value.state === 'connected';
  useEffect(() => {
    if (!isShown) return undefined;
    const refresh = (): void => pastSessions.refresh();
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [isShown, pastSessions]);
}

export function SessionList({ store }: { store: Store }): VNode {
  const { pastSessions: past } = store;
  const listing = past.listing.value.value;
  const problem = past.listing.problem.value;
  const matches = past.matches.value;
  const open = past.open.value;
  const rows = useSignal(ROWS_AT_ONCE);
  const list = useRef<HTMLDivElement>(null);

  // Back from a session in a narrow window, whose button has gone with the focus.
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body)
      list.current?.querySelector<HTMLElement>('[data-last-read]')?.focus();
  }, []);

  return (
    <>
      {!listing && past.listing.loading.value && <Progress label="Loading the sessions" />}
      {!!listing?.total && <Filter past={past} />}
      <div class="scroll past-sessions" ref={list}>
        {problem && (
          <Banner level="error" text={problem}>
            <Button onClick={() => past.refresh()}>Try again</Button>
          </Banner>
        )}
        {listing?.problems.map(({ harness, message }) => (
          <Banner key={harness} level="warning" text={message} />
        ))}
        {listing?.total === 0 && (
          <p class="hint spaced">
            No past sessions in this folder. What you do here with a coding tool shows up in this list,
            whether or not Band began it.
          </p>
        )}
        {!!listing?.total && matches.length === 0 && (
          <p class="hint spaced" role="status">
            No session matches.
          </p>
        )}
        {matches.length > 0 && (
          <ItemList label="Sessions">
            {matches.slice(0, rows.value).map((session) => (
              <Row
                key={sessionKey(session)}
                past={past}
                session={session}
                isOpen={open !== null && sessionKey(open) === sessionKey(session)}
              />
            ))}
          </ItemList>
        )}
        {matches.length > rows.value && (
          <p class="hint spaced">
            <Button onClick={() => (rows.value += ROWS_AT_ONCE)}>Show more</Button>
          </p>
        )}
        {listing && listing.total > listing.sessions.length && matches.length <= rows.value && (
          <p class="hint spaced">
            Only the newest {count(listing.sessions.length)} of {count(listing.total)} are here.{' '}
            <code>band sessions</code> lists them all.
          </p>
        )}
      </div>
    </>
  );
}

function Filter({ past }: { past: PastSessions }): VNode {
  return (
    <div class="search-field" role="search">
      <Icon name="search" />
      <input
        type="text"
        role="searchbox"
        aria-label="Filter sessions"
        placeholder="Filter sessions"
        spellcheck={false}
        value={past.query.value}
        onInput={({ currentTarget }) => (past.query.value = currentTarget.value)}
        onKeyDown={({ key, isComposing }) => key === 'Escape' && !isComposing && (past.query.value = '')}
      />
    </div>
  );
}

function Row({
  past,
  session,
  isOpen,
}: {
  past: PastSessions;
  session: PastSession;
  isOpen: boolean;
}): VNode {
  const { summary, firstPrompt, updatedAt, roomId } = session;
  return (
    <li class="item">
      <button
        type="button"
        class="item-main"
        title={firstPrompt}
        aria-current={isOpen}
        data-last-read={past.lastRead === sessionKey(session) || undefined}
        onClick={() => past.show(session)}
      >
        {roomId ? <Icon name="comment-discussion" label="In a chat" /> : <Icon name="history" />}
        <span class="item-line">
          <span class="clip grow">{summary}</span>
          <Time at={updatedAt} />
        </span>
        {!firstPrompt.startsWith(summary.replace(/…$/, '')) && (
          <span class="description clip">{firstPrompt}</span>
        )}
        <Origin session={session} />
      </button>
    </li>
  );
}

export function Origin({ session: { harness, branch } }: { session: PastSession }): VNode {
  return (
    <span class="description past-origin">
      {harnessTitles[harness]}
      {branch && <Icon name="git-branch" label="Branch" />}
      {branch && <span class="clip">{branch}</span>}
    </span>
  );
}
