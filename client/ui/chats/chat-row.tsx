/** One room in the list, with Rename, Archive and Delete. It is drawn again only when its room changes. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Problem } from '../controls.tsx';
import { fieldKeys } from '../keys.ts';
import { Menu, type MenuItem } from '../menu.tsx';
import { Leaving } from '../room/people.tsx';
import { restsUnverified } from '../room/standing.ts';
import type { Store } from '../state/store.ts';
import { StateIcon, stateTitle } from '../status.tsx';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';
import { AcceptWork } from '../work/accept.tsx';

type Step = 'accept' | 'rename' | 'archive' | 'delete' | 'leave';

export function ChatRow({
  store,
  room,
  isShown,
}: {
  store: Store;
  room: protocol.Room;
  isShown: boolean;
}): VNode {
  const row = useRef<HTMLLIElement>(null);
  const step = useSignal<Step | null>(null);
  const action = useAction();
  const { id: roomId, title, archived, unread } = room;
  const isBusy = room.state === 'working' || room.state === 'needs-approval';

  const update = (change: { title?: string; archived?: boolean }): Promise<unknown> =>
    store.transport.request(protocol.updateRoom, { roomId, ...change });
  const begin = (next: Step) => (): void => void (step.value = next);
  const end = (): void => void (step.value = null);
  const archive =
    isBusy && !archived ? begin('archive') : () => action.run(() => update({ archived: !archived }));
  const isOwner = store.hub.owns(room);
  const canChange = isOwner && store.hub.offers('room-settings');
  const changes: MenuItem[] = [
    { label: 'Rename', detail: 'F2', separated: true, onSelect: begin('rename') },
    { label: archived ? 'Restore' : 'Archive', onSelect: archive },
  ];
  const waysOn: MenuItem[] = [
    {
      label: 'Continue',
      onSelect: () => action.run(() => store.transport.request(protocol.resumeRoom, { roomId })),
    },
    { label: 'Accept as it is', onSelect: begin('accept') },
  ];
  const items: MenuItem[] = [
    ...(restsUnverified(room) ? waysOn : []),
    ...(canChange ? changes : []),
    isOwner
      ? { label: 'Delete', detail: 'Del', separated: canChange, onSelect: begin('delete') }
      : { label: 'Leave', onSelect: begin('leave') },
  ];

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'F2' && canChange) step.value = 'rename';
    else if (event.key === 'Delete' || (event.key === 'Backspace' && event.metaKey))
      step.value = isOwner ? 'delete' : 'leave';
    else return;
    event.preventDefault();
  }
  function openMenu(event: MouseEvent): void {
    event.preventDefault();
    row.current?.querySelector<HTMLElement>('[aria-haspopup]')?.click();
  }
  function rename(next: string): void {
    end();
    if (next && next !== title) action.run(() => update({ title: next }));
  }

  return (
    <li ref={row} class={unread > 0 ? 'item chat unread' : 'item chat'}>
      <button
        type="button"
        class="item-main"
        title={title}
        aria-current={isShown}
        onClick={() => store.navigation.go({ target: 'room', roomId })}
        onKeyDown={onKeyDown}
        onContextMenu={openMenu}
      >
        <StateIcon state={shownState(room)} />
        <span class="item-line">
          <span class="chat-title clip grow">{title}</span>
          <Time at={room.updatedAt} />
        </span>
        <span class="item-line">
          <Facts store={store} room={room} />
          {unread > 0 && (
            <span class="count-badge" role="img" aria-label={`${unread} unread`}>
              {unread > 99 ? '99+' : unread}
            </span>
          )}
        </span>
      </button>
      <div class="item-actions">
        <Menu label="Chat actions" items={items} />
      </div>
      <Problem text={action.problem} />
      {step.value === 'rename' && <TitleField title={title} onEnd={rename} />}
      {step.value === 'accept' && <AcceptWork store={store} room={room} onClose={end} />}
      {step.value === 'leave' && <Leaving store={store} room={room} onClose={end} />}
      {step.value === 'archive' && (
        <Confirm
          title={`Archive “${title}”?`}
          verb="Archive"
          onConfirm={() => update({ archived: true })}
          onClose={end}
        >
          <p>Its agents are at work, and archiving stops them.</p>
        </Confirm>
      )}
      {step.value === 'delete' && (
        <Confirm
          title={`Delete “${title}”?`}
          verb="Delete"
          onConfirm={() => store.transport.request(protocol.deleteRoom, { roomId })}
          onClose={end}
        >
          <p>
            Its agents stop, and its messages and attachments are gone for good. Changes to your files stay.
          </p>
        </Confirm>
      )}
    </li>
  );
}

function shownState({ state, unverified }: protocol.Room): protocol.RoomState | 'unverified' {
  return state === 'quiet' && unverified ? 'unverified' : state;
}

function Facts({ store: { hub }, room }: { store: Store; room: protocol.Room }): VNode {
  const { participants, cost, folder } = room;
  const state = shownState(room);
  const others = participants
    .flatMap(({ id, kind, name }) => (kind === 'agent' || !hub.isSelf(id) ? [name] : []))
    .join(', ');
  const hasTeam = hub.offers('team');
  let standing = state === 'quiet' ? '' : stateTitle(state);
  if (!hasTeam && state === 'needs-approval') standing = 'Waits for approval';
  if (hasTeam && folder === null && participants.some(({ session }) => session))
    standing = 'Not started here';
  return (
    <>
      <span class="description clip grow">
        {standing && <strong>{standing}</strong>}
        {standing && others && ' · '}
        {others}
      </span>
      {protocol.hasCost(cost) && (
        <span
          class="chat-cost"
          title={[`Cost: ${protocol.describeSpending(cost)}`, cost.priceProblem].join('\n').trim()}
        >
          {rowCost(cost)}
        </span>
      )}
    </>
  );
}

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** With no dollars to show, the tokens still give an idea. */
function rowCost(cost: protocol.Cost): string {
  if (cost.usd !== null || cost.knownUsd > 0) return protocol.shortCost(cost);
  return cost.tokens > 0
    ? `${compact.format(cost.tokens)}${cost.uncountedTurns ? '+' : ''} tokens`
    : 'cost unknown';
}

/** As in the Explorer, Enter or leaving the field keeps the new title, and Escape the old one. */
function TitleField({ title, onEnd }: { title: string; onEnd: (title: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const text = useSignal(title);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const leave = (): void => field.current?.parentElement?.querySelector<HTMLElement>('.item-main')?.focus();
  function cancel(): void {
    text.value = title;
    leave();
  }
  return (
    <input
      ref={field}
      type="text"
      class="chat-title-field"
      aria-label="Chat title"
      maxLength={120}
      value={text.value}
      onInput={({ currentTarget }) => (text.value = currentTarget.value)}
      onKeyDown={fieldKeys(leave, cancel)}
      onBlur={() => onEnd(text.value.trim())}
    />
  );
}
