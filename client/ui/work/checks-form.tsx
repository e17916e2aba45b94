/** Shows a room's checks, and changes them. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { getChecks, setChecks, type Room, type RoomChecks } from '../../../server/protocol/index.ts';
import { Problem, Progress } from '../controls.tsx';
import { FormDialog } from '../form-dialog.tsx';
import type { Store } from '../state/store.ts';
import { useFetched } from '../use-fetched.ts';
import { ChecksField, ownChecks, requireValidChecks } from './checks-field.tsx';

export function ChecksForm({
  store,
  room,
  onClose,
}: {
  store: Store;
  room: Room;
  onClose: () => void;
}): VNode {
  const { transport } = store;
  const edited = useSignal<string[] | null>(null);
  const fetched = useFetched(async () => {
    const ofRoom = await transport.request(getChecks, { roomId: room.id });
    if (ofRoom.source !== 'room') return { ofRoom, ofFolder: ofRoom };
    const none: RoomChecks = { ...ofRoom, commands: [], source: 'none' };
    // A team file that cannot be read must not lock the room's own checks.
    const ofFolder = await transport
      .request(getChecks, { folder: room.folder ?? undefined })
      .catch(() => none);
    return { ofRoom, ofFolder };
  });
  const checks = fetched.value.value;

  async function save(): Promise<void> {
    if (!checks || !edited.value) return;
    const commands = ownChecks(edited.value, checks.ofFolder);
    requireValidChecks(commands);
    await transport.request(setChecks, { roomId: room.id, commands });
  }

  return (
    <FormDialog title="For this chat" submit={{ verb: 'Save', run: save }} onClose={onClose}>
      {fetched.loading.value && <Progress label="Loading the checks" />}
      <Problem text={fetched.problem.value} />
      {checks && (
        <ChecksField
          commands={edited.value ?? checks.ofRoom.commands}
          ofFolder={checks.ofFolder}
          onChange={(commands) => (edited.value = commands)}
        />
      )}
    </FormDialog>
  );
}
