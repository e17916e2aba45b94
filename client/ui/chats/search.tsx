/** The search field, and the rooms and messages that match it. */
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Room, SearchHit } from '../../../server/protocol/index.ts';
import { Icon, IconButton, Problem, Section } from '../controls.tsx';
import { ItemList } from '../item-list.tsx';
import { fieldKeys } from '../keys.ts';
import type { Search } from '../state/search.ts';
import type { Store } from '../state/store.ts';
import { Time } from '../time.tsx';
import { ChatRows } from './chat-list.tsx';

/** A narrow row shows only so much of an excerpt, and the match must be in that part. */
const CHARACTERS_BEFORE_MATCH = 24;
const MOST_TITLES = 5;

export function SearchField({ search }: { search: Search }): VNode {
  const field = useRef<HTMLInputElement>(null);
  function clear(): void {
    search.type('');
    field.current?.focus();
  }
  function onKeyDown(event: KeyboardEvent): void {
    fieldKeys(() => search.type(search.query.value), clear)(event);
    if (event.key !== 'ArrowDown' || event.isComposing) return;
    event.preventDefault();
    field.current?.closest('.pane')?.querySelector<HTMLElement>('.item-main')?.focus();
  }
  return (
    <div class="search-field" role="search">
      <Icon name={search.results.loading.value ? 'loading' : 'search'} />
      <input
        ref={field}
        type="text"
        role="searchbox"
        aria-label="Search chats"
        placeholder="Search chats"
        maxLength={200}
        spellcheck={false}
        value={search.query.value}
        onInput={({ currentTarget }) => search.type(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {search.query.value && <IconButton icon="close" label="Clear the search" onClick={clear} />}
    </div>
  );
}

export function SearchResults({ store, rooms }: { store: Store; rooms: Room[] }): VNode {
  const { results, words } = store.search;
  const problem = results.problem.value;
  const found = problem ? null : results.value.value;
  const titled = rooms.filter(({ title }) =>
    words.value.every((word) => title.toLowerCase().includes(word.toLowerCase())),
  );
  // A room may have been renamed or deleted since the search.
  const titles = new Map(rooms.map(({ id, title }) => [id, title]));
  const hits = (found?.hits ?? []).flatMap((hit) => {
    const roomTitle = titles.get(hit.roomId);
    return roomTitle === undefined ? [] : [{ ...hit, roomTitle }];
  });
  return (
    <>
      {titled.length > 0 && (
        <Section
          title={
            titled.length > MOST_TITLES ? `Titles (newest ${MOST_TITLES} of ${titled.length})` : 'Titles'
          }
        >
          <ChatRows store={store} label="Matching chats" rooms={titled.slice(0, MOST_TITLES)} />
        </Section>
      )}
      {!store.hub.offers('search') && <p class="hint spaced">This hub can search only titles.</p>}
      {store.hub.offers('search') && (
        <Section title="Messages">
          <Problem text={problem} />
          <p class="hint" role="status">
            {found ? summarise(hits.length, found.more) : !problem && 'Searching…'}
          </p>
          <ItemList label="Matching messages">
            {hits.map((hit) => (
              <Hit key={`${hit.roomId} ${hit.sequence}`} store={store} hit={hit} />
            ))}
          </ItemList>
        </Section>
      )}
    </>
  );
}

function summarise(count: number, more: boolean): string {
  if (more) return `The newest ${count} matches. Add a word to narrow them.`;
  if (count === 0) return 'No message has all of these words.';
  return count === 1 ? '1 match' : `${count} matches`;
}

function Hit({ store, hit }: { store: Store; hit: SearchHit }): VNode {
  const { roomId, sequence } = hit;
  return (
    <li class="item">
      <button
        type="button"
        class="item-main"
        onClick={() => store.navigation.go({ target: 'message', roomId, sequence })}
      >
        <Icon name="comment" />
        <Excerpt text={hit.excerpt} words={store.search.words.value} />
        <span class="item-line">
          <span class="description clip grow">
            {hit.from} · {hit.roomTitle}
          </span>
          <Time at={hit.at} />
        </span>
      </button>
    </li>
  );
}

function Excerpt({ text, words }: { text: string; words: string[] }): VNode {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const [opening = '', ...rest] = text.split(new RegExp(`(${escaped.join('|')})`, 'iu'));
  const characters = Array.from(opening);
  const isCut = rest.length > 0 && characters.length > CHARACTERS_BEFORE_MATCH;
  return (
    <span class="excerpt">
      {isCut ? `…${characters.slice(-CHARACTERS_BEFORE_MATCH).join('').trimStart()}` : opening}
      {rest.map((part, index) => (index % 2 ? part : <mark key={index}>{part}</mark>))}
    </span>
  );
}
