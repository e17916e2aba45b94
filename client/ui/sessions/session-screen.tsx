/** One past session: its messages a page at a time, and the way to carry it on. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count, harnessTitles, type PastSession } from '../../../server/protocol/index.ts';
import { Banner, Button, Icon, IconButton, Progress } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { Time } from '../time.tsx';
import { PastMessageView } from './messages.tsx';
import { Resume } from './resume.tsx';
import { Origin } from './session-list.tsx';
import { sessionKey, type Page, type PastSessions } from './state.ts';

export function SessionScreen({ store }: { store: Store }): VNode {
  const session = store.pastSessions.open.value;
  if (session) return <Reading key={sessionKey(session)} store={store} session={session} />;
  return (
    <section class="empty-state" aria-label="Past sessions">
      <Icon name="history" />
      <h1>Past sessions</h1>
      <p>Choose one to read it, or to have an agent carry it on in a chat.</p>
    </section>
  );
}

function Reading({ store, session }: { store: Store; session: PastSession }): VNode {
  const { pastSessions: past } = store;
  const page = past.page.value.value;
  const problem = past.page.problem.value;
  const scroller = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !page) return;
    element.scrollTop = 'tail' in page.place ? element.scrollHeight : 0;
    if (document.hasFocus() && document.activeElement === document.body) element.focus();
  }, [page?.place]);

  return (
    <div class="past-session">
      <header class="room-header">
        <IconButton icon="arrow-left" label="Back to sessions" onClick={() => past.show(null)} />
        <h1 class="clip grow" title={session.summary}>
          {session.summary}
        </h1>
      </header>
      <div class="past-facts">
        <Origin session={session} />
        <Time at={session.updatedAt} />
      </div>
      {page && page.messages.length < page.total && <Pager past={past} page={page} />}
      {!page && past.page.loading.value && <Progress label="Loading messages" />}
      {problem && (
        <Banner level="error" text={problem}>
          <Button onClick={() => void past.page.load()}>Try again</Button>
        </Banner>
      )}
      {!!page?.unreadable && (
        <Banner
          level="warning"
          text={`Part of this session is damaged. Records left out: ${count(page.unreadable)}.`}
        />
      )}
      <div class="scroll" ref={scroller} role="region" aria-label="Messages" tabIndex={0}>
        <div class="past-messages">
          {page?.messages.map((message, index) => (
            <PastMessageView
              key={page.offset + index}
              message={message}
              toolTitle={harnessTitles[session.harness]}
            />
          ))}
        </div>
      </div>
      <Resume store={store} session={session} />
    </div>
  );
}

function Pager({ past, page: { offset, messages, total } }: { past: PastSessions; page: Page }): VNode {
  const end = offset + messages.length;
  const turn = (where: Parameters<PastSessions['turnTo']>[0], icon: string, label: string): VNode => (
    <IconButton
      icon={icon}
      label={label}
      unavailable={where === 'first' || where === 'earlier' ? offset === 0 : end >= total}
      onClick={() => past.turnTo(where)}
    />
  );
  return (
    <nav class="past-facts" aria-label="Pages">
      <span class="description clip grow" role="status">
        {count(offset + 1)}–{count(end)} of {count(total)}
      </span>
      {turn('first', 'fold-up', 'First messages')}
      {turn('earlier', 'chevron-up', 'Earlier messages')}
      {turn('later', 'chevron-down', 'Later messages')}
      {turn('latest', 'fold-down', 'Latest messages')}
    </nav>
  );
}
