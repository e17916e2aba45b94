/** The people in a room of a shared hub: inviting, removing and leaving. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Button, Icon, IconButton, Problem } from '../controls.tsx';
import { FormDialog } from '../form-dialog.tsx';
import { Fetched } from '../state/fetched.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';

const MOST_OFFERED = 8;

interface InRoom {
  store: Store;
  room: protocol.Room;
}

export function peopleOf(room: protocol.Room): protocol.Participant[] {
  return room.participants.filter(({ kind }) => kind === 'person');
}

export function People({ store, room }: InRoom): VNode {
  return (
    <ul aria-label="People">
      {peopleOf(room).map((person) => (
        <PersonRow key={person.id} {...{ store, room, person }} />
      ))}
    </ul>
  );
}

export function InviteButton(props: InRoom): VNode {
  const open = useSignal(false);
  return (
    <>
      <IconButton icon="person-add" label="Invite people" onClick={() => (open.value = true)} />
      {open.value && <Invitation {...props} onClose={() => (open.value = false)} />}
    </>
  );
}

export function Leaving({ store, room, onClose }: InRoom & { onClose: () => void }): VNode {
  const person = store.hub.personId.value ?? '';
  return (
    <Confirm
      title={`Leave “${room.title}”?`}
      verb="Leave"
      onConfirm={() => store.transport.request(protocol.removePerson, { roomId: room.id, person })}
      onClose={onClose}
    >
      <p>Your agents leave with you. What you wrote stays, and you need an invitation to come back.</p>
    </Confirm>
  );
}

function PersonRow({ store, room, person }: InRoom & { person: protocol.Participant }): VNode {
  const asking = useSignal(false);
  const ask = (): void => void (asking.value = true);
  const onClose = (): void => void (asking.value = false);
  const { id, name } = person;
  const isSelf = store.hub.isSelf(id);
  const isOwner = id === room.ownerId;
  return (
    <li>
      <div class="row member person">
        <Icon name="account" />
        <span class="clip">{name}</span>
        <span class="description clip grow">
          {[isSelf && 'You', isOwner && 'Room owner'].filter(Boolean).join(' · ')}
        </span>
        {isSelf && !isOwner && <IconButton icon="sign-out" label="Leave the room" onClick={ask} />}
        {!isSelf && store.hub.owns(room) && (
          <IconButton icon="close" label={`Remove ${name} from the room`} onClick={ask} />
        )}
      </div>
      {asking.value && isSelf && <Leaving {...{ store, room, onClose }} />}
      {asking.value && !isSelf && (
        <Confirm
          title={`Remove ${name} from this room?`}
          verb="Remove"
          onConfirm={() => store.transport.request(protocol.removePerson, { roomId: room.id, person: id })}
          onClose={onClose}
        >
          <p>They can no longer read the room, and their agents leave with them. What they wrote stays.</p>
        </Confirm>
      )}
    </li>
  );
}

function Invitation({ store: { transport }, room, onClose }: InRoom & { onClose: () => void }): VNode {
  const roomId = room.id;
  const query = useSignal('');
  const inviting = useAction();
  const outside = useMemo(
    () => new Fetched(() => transport.request(protocol.listPeople, { notInRoom: roomId })),
    [],
  );
  useEffect(() => void outside.load(), []);
  const people = outside.value.value?.people;
  const matches =
    people?.filter(({ name }) => name.toLowerCase().includes(query.value.trim().toLowerCase())) ?? [];
  const isInside = (id: string): boolean => room.participants.some((one) => one.id === id);
  return (
    <FormDialog title="Invite people" closeVerb="Done" onClose={onClose}>
      <p class="description">They can read the whole room, and add agents of their own.</p>
      <input
        type="text"
        aria-label="Find a person"
        placeholder="Find a person"
        value={query.value}
        onInput={({ currentTarget }) => (query.value = currentTarget.value)}
      />
      <Problem text={inviting.problem ?? outside.problem.value} />
      <ul class="invitees" aria-label="People to invite">
        {matches.slice(0, MOST_OFFERED).map(({ id, name }) => (
          <li key={id}>
            <Icon name={isInside(id) ? 'check' : 'account'} />
            <span class="clip grow">{name}</span>
            <Button
              label={`${isInside(id) ? 'Invited' : 'Invite'} ${name}`}
              unavailable={inviting.running || isInside(id)}
              onClick={() =>
                inviting.run(() => transport.request(protocol.invitePerson, { roomId, person: id }))
              }
            >
              {isInside(id) ? 'Invited' : 'Invite'}
            </Button>
          </li>
        ))}
      </ul>
      <p class="description" role="status">
        {people?.length === 0 &&
          'Everyone on this hub is here. Others appear once they have an account on it.'}
        {!!people?.length && matches.length === 0 && 'Nobody has that name.'}
        {matches.length > MOST_OFFERED && `${matches.length - MOST_OFFERED} more. Type a name to find them.`}
      </p>
    </FormDialog>
  );
}
