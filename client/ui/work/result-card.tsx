/** How a request stood when its room came to rest. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { FileList } from '../changes/file-list.tsx';
import { Icon, LinkButton, Problem, Sentence } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { ToneIcon, type Tone } from '../status.tsx';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';
import { SuggestedCheck } from './checks-field.tsx';
import { CheckLine } from './checks-run.tsx';
import { useWorkDialogs } from './dialogs.ts';

const FILES_ON_A_CARD = 5;

const looks: Record<protocol.ResultEntry['status'], { icon: string; tone: Tone }> = {
  verified: { icon: 'pass-filled', tone: 'success' },
  unchecked: { icon: 'question', tone: 'warning' },
  unverified: { icon: 'error', tone: 'error' },
  accepted: { icon: 'account', tone: 'info' },
  'no-changes': { icon: 'circle-large', tone: 'muted' },
};

interface CardProps {
  store: Store;
  roomId: string;
  result: protocol.ResultEntry;
}

export function ResultCard({ store, roomId, result }: CardProps): VNode {
  const dialogs = useWorkDialogs();
  const { status, caveats, changes, checks, review, unlanded, suggestedChecks } = result;
  // A newer server may know more statuses.
  const look = looks[status] ?? looks['no-changes'];
  const scope: protocol.ChangeScope = { of: 'result', resultId: result.id };
  return (
    <div class={`result-card ${look.tone}`}>
      <header class="marked-line">
        <ToneIcon {...look} />
        <strong class="grow">{protocol.resultTitles[status] ?? status}</strong>
        <Time at={result.at} />
      </header>
      {caveats.map((caveat) => (
        <div key={caveat} class="marked-line">
          <Icon name="warning" />
          <Sentence text={caveat} />
        </div>
      ))}
      <dl>
        {status !== 'no-changes' && (
          <>
            <Fact
              name="Files"
              detail={
                changes &&
                changes.fileCount > 0 && <FileList {...{ changes, scope }} most={FILES_ON_A_CARD} />
              }
            >
              {!changes && 'not followed'}
              {changes?.fileCount === 0 && 'none changed in the folder'}
              {changes && changes.fileCount > 0 && (
                <LinkButton title="View the changes" onClick={() => dialogs.showChanges(scope)}>
                  {protocol.describeChanges(changes)}
                </LinkButton>
              )}
            </Fact>
            <Fact
              name="Checks"
              detail={
                checks.results.length > 0 &&
                checks.results.map((check, index) => (
                  <div key={index} class="marked-line">
                    <CheckLine check={check} />
                  </div>
                ))
              }
            >
              {protocol.describeCheckEvidence(checks)}
            </Fact>
            <Fact name="Review">{protocol.describeReviewEvidence(review)}</Fact>
          </>
        )}
        {unlanded.map(({ agent, path, changes: apart }) => (
          <Fact key={agent.id} name="Unlanded">
            <LinkButton title={path} onClick={() => dialogs.showChanges({ of: 'worktree', agent: agent.id })}>
              {agent.name}: {protocol.describeChanges(apart)}
            </LinkButton>
          </Fact>
        ))}
        <Fact name="Time">{protocol.describeDuration(result.milliseconds)}</Fact>
        {protocol.hasCost(result.cost) && <Fact name="Cost">{protocol.describeSpending(result.cost)}</Fact>}
      </dl>
      {suggestedChecks.length > 0 && <Suggestions {...{ store, roomId }} commands={suggestedChecks} />}
    </div>
  );
}

function Fact(props: { name: string; detail?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <>
      <dt class="description">{props.name}</dt>
      <dd class="plain">{props.children}</dd>
      {props.detail && <dd class="fact-detail">{props.detail}</dd>}
    </>
  );
}

function Suggestions(props: { store: Store; roomId: string; commands: string[] }): VNode {
  const { store, roomId, commands } = props;
  const adding = useAction();
  const added = useSignal<string[]>([]);
  async function add(command: string): Promise<void> {
    // The card may be old, and the room may have gained checks since.
    const now = await store.transport.request(protocol.getChecks, { roomId });
    const all = [...new Set([...now.commands, command])];
    added.value = (await store.transport.request(protocol.setChecks, { roomId, commands: all })).commands;
  }
  return (
    <div class="result-suggestions">
      <p class="description">Have Band check this room’s work from now on:</p>
      {commands.map((command) => (
        <SuggestedCheck
          key={command}
          command={command}
          isAdded={added.value.includes(command)}
          onAdd={() => adding.run(() => add(command))}
        />
      ))}
      <Problem text={adding.problem} />
    </div>
  );
}
