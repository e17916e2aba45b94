/** Choosing whose entries and which types a room shows, and the bar that says that some are hidden. */
import type { VNode } from 'preact';
import type { Entry, Room, TimelineFilter } from '../../../server/protocol/index.ts';
import { Icon, IconButton } from '../controls.tsx';
import { Menu, type MenuItem } from '../menu.tsx';
import { typeTitles } from './rows.ts';

const allTypes = Object.keys(typeTitles) as Entry['type'][];

/** These never leave the machine that runs the agent. */
const teamTypes: Entry['type'][] = ['text', 'approval', 'changes', 'checks', 'review', 'result', 'cost'];

interface FilterProps {
  room: Room;
  filter: TimelineFilter;
  onChange: (filter: TimelineFilter) => void;
}

export function FilterMenu({ room, filter, onChange, hasTeam }: FilterProps & { hasTeam: boolean }): VNode {
  const { senderIds, types } = filter;
  const items: MenuItem[] = [
    { label: 'Everyone', checked: !senderIds, onSelect: () => onChange({ types }) },
    ...room.participants.map(({ id, name }) => ({
      label: name,
      checked: senderIds?.includes(id) ?? false,
      onSelect: () => onChange({ types, senderIds: toggled(senderIds, id) }),
    })),
    { label: 'All types', separated: true, checked: !types, onSelect: () => onChange({ senderIds }) },
    ...allTypes
      .filter((type) => hasTeam || !teamTypes.includes(type))
      .map((type) => ({
        label: typeTitles[type],
        checked: types?.includes(type) ?? false,
        onSelect: () => onChange({ senderIds, types: toggled(types, type) }),
      })),
  ];
  const active = Boolean(senderIds ?? types);
  return <Menu label="Filter" icon={active ? 'filter-filled' : 'filter'} {...{ active, items }} />;
}

export function FilterBar({ room, filter: { senderIds, types }, onChange }: FilterProps): VNode | null {
  if (!senderIds && !types) return null;
  const what = allTypes.flatMap((type) => (types?.includes(type) ? [typeTitles[type].toLowerCase()] : []));
  const who = senderIds?.map(
    (senderId) => room.participants.find(({ id }) => id === senderId)?.name ?? 'a former member',
  );
  const text = ['Only', what.join(', '), who && `from ${who.join(', ')}`].filter(Boolean).join(' ');
  return (
    <div class="filter-bar" role="status">
      <Icon name="filter" />
      <span class="clip grow" title={text}>
        {text}
      </span>
      <IconButton icon="close" label="Clear the filter" onClick={() => onChange({})} />
    </div>
  );
}

/** An empty choice lets all through. */
function toggled<Item>(chosen: Item[] | undefined, item: Item): Item[] | undefined {
  const next = chosen?.includes(item) ? chosen.filter((other) => other !== item) : [...(chosen ?? []), item];
  return next.length > 0 ? next : undefined;
}
