/** An agent's tool calls, folded to one line. */
import type { VNode } from 'preact';
import type { ToolEntry } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
import { Fold } from '../fold.tsx';
import type { ToolRun } from './rows.ts';

const kindIcons: Record<ToolEntry['kind'], string> = {
  room: 'comment-discussion',
  command: 'terminal',
  edit: 'edit',
  read: 'file',
  search: 'search',
  web: 'globe',
  other: 'tools',
};

/** A summary names only what a call acts on, such as a path. */
const verbs: Partial<Record<ToolEntry['kind'], string>> = {
  command: 'Run',
  edit: 'Edit',
  read: 'Read',
  search: 'Search',
};

export function ToolCalls({ run: { agent, calls } }: { run: ToolRun }): VNode {
  const running = calls.findLast(({ state }) => state === 'running');
  const failures = calls.filter(({ state }) => state === 'failed').length;
  const steps = (running ? [running] : calls).map(describeCall).join(', ');
  return (
    <Fold
      summary={
        <>
          <span class="clip grow">
            <span class="who">{agent.name}</span> {steps}
          </span>
          {failures > 0 && <Icon name="error" label={`${failures} failed`} />}
          {running && <Icon name="loading" label="Running" />}
          {calls.length > 1 && <span class="count">{calls.length}</span>}
        </>
      }
    >
      {calls.map((call) => (
        <div key={call.id} class="tool-call">
          <Icon name={call.state === 'failed' ? 'error' : (kindIcons[call.kind] ?? kindIcons.other)} />
          <span class="plain">{describeCall(call)}</span>
          {call.output && <pre tabIndex={0}>{call.output}</pre>}
        </div>
      ))}
    </Fold>
  );
}

function describeCall({ kind, summary }: ToolEntry): string {
  if (kind === 'room') return summary.replace(/^[a-z_]+/, toWords);
  return verbs[kind] ? `${verbs[kind]} ${summary}` : summary;
}

/** A room tool's summary opens with its name, such as `create_task`. */
function toWords(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}
