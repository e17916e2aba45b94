/** Adds a task to a room's board, or changes one. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { createTask, Task, updateTask, type Room } from '../../../server/protocol/index.ts';
import { Field, Select } from '../agents/fields.tsx';
import { FormDialog } from '../form-dialog.tsx';
import type { Store } from '../state/store.ts';
import { stateTitle } from '../status.tsx';
import { nameWithOwner } from './standing.ts';

interface TaskFormProps {
  store: Store;
  room: Room;
  /** As it was when the form opened. None for a new task. */
  task: Task | undefined;
  onClose: () => void;
}

export function TaskForm({ store: { transport }, room, task, onClose }: TaskFormProps): VNode {
  const initial = useMemo(
    () => ({
      subject: task?.subject ?? '',
      detail: task?.detail ?? '',
      status: task?.status ?? 'pending',
      assignee: '',
    }),
    [],
  );
  const fields = useSignal(initial);
  const set = (change: Partial<typeof initial>): void => void (fields.value = { ...fields.value, ...change });
  const { subject, detail, status, assignee } = fields.value;

  function save(): Promise<unknown> {
    const common = { roomId: room.id, assignee: assignee || undefined };
    if (!task) return transport.request(createTask, { ...common, subject, detail });
    // Only what the person changed, since an agent may have changed the rest meanwhile.
    return transport.request(updateTask, {
      ...common,
      number: task.number,
      ...(subject !== initial.subject && { subject }),
      ...(detail !== initial.detail && { detail }),
      ...(status !== initial.status && { status }),
    });
  }

  return (
    <FormDialog
      title={task ? `Task #${task.number}` : 'New task'}
      submit={{ verb: task ? 'Save' : 'Add', run: save }}
      onClose={onClose}
    >
      <Field label="Subject">
        {(wiring) => (
          <input
            {...wiring}
            type="text"
            required
            pattern=".*\S.*"
            value={subject}
            onInput={({ currentTarget }) => set({ subject: currentTarget.value })}
          />
        )}
      </Field>
      <Field label="Details">
        {(wiring) => (
          <textarea
            {...wiring}
            value={detail}
            onInput={({ currentTarget }) => set({ detail: currentTarget.value })}
          />
        )}
      </Field>
      {task && (
        <Select
          label="Status"
          value={status}
          options={Task.shape.status.options.map((option) => [option, stateTitle(option)])}
          onChange={(next) => set({ status: next })}
        />
      )}
      <Select
        label="Assignee"
        hint="A task wakes nobody. Mention an agent to set it to work."
        value={assignee}
        options={[
          ['', task?.assignees.length ? `${task.assignees.join(', ')} (as now)` : 'Unassigned'],
          ...room.participants.map((one): [string, string] => [one.id, nameWithOwner(one)]),
        ]}
        onChange={(next) => set({ assignee: next })}
      />
    </FormDialog>
  );
}
