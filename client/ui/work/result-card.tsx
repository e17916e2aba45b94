/** How a request stood when its room came to rest. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { FileList, keepCountsWhole } from '../changes/file-list.tsx';
import { LinkButton, Problem, Sentence } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { ToneIcon, type Tone } from '../status.tsx';
import { revealHidden } from '../text/exact.ts';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';
import { SuggestedCheck } from './checks-field.tsx';
import { useWorkDialogs } from './dialogs.ts';

const FILES_ON_A_CARD = 5;

interface Look {
  icon: string;
  tone: Tone;
}

const looks: Record<protocol.ResultEntry['status'], Look> = {
  verified: { icon: 'pass-filled', tone: 'success' },
  unchecked: { icon: 'warning', tone: 'warning' },
  unverified: { icon: 'error', tone: 'error' },
  accepted: { icon: 'account', tone: 'info' },
  'no-changes': { icon: 'circle-large', tone: 'muted' },
};

const MET: Look = { icon: 'check', tone: 'success' };
const FAILED: Look = { icon: 'close', tone: 'error' };
const OWED: Look = { icon: 'circle-large', tone: 'warning' };
const ABSENT: Look = { icon: 'dash', tone: 'muted' };

const evidenceLooks: Record<protocol.Evidence['checks' | 'review']['state'], Look> = {
  passed: MET,
  approved: MET,
  failed: FAILED,
  'changes-requested': FAILED,
  lapsed: OWED,
  'not-run': OWED,
  missing: OWED,
  none: ABSENT,
};

interface CardProps {
  store: Store;
  roomId: string;
  result: protocol.ResultEntry;
}

export function ResultCard({ store, roomId, result }: CardProps): VNode {
  const { status, caveats, suggestedChecks, cost } = result;
  // A newer server may know more statuses.
  const look = looks[status] ?? looks['no-changes'];
  const title = protocol.resultTitles[status] ?? status;
  const effort = [
    protocol.describeDuration(result.milliseconds),
    ...(protocol.hasCost(cost) ? [protocol.describeSpending(cost)] : []),
  ].join(' · ');
  // An answer to a question needs no card.
  if (status === 'no-changes') return <p class="result-line description">{`${title} · ${effort}`}</p>;
  return (
    <div class={`result-card ${look.tone}`}>
      <header class="marked-line">
        <ToneIcon {...look} />
        <strong class="grow">{title}</strong>
        <Time at={result.at} />
      </header>
      {status === 'accepted' && <p>It counts as done, but it is not verified.</p>}
      {caveats.map((caveat) => (
        <Sentence key={caveat} text={caveat} />
      ))}
      <ul class="result-facts">
        <Evidence {...result} />
        <Files result={result} />
      </ul>
      <p class="description">{effort}</p>
      {suggestedChecks.length > 0 && <Suggestions {...{ store, roomId }} commands={suggestedChecks} />}
    </div>
  );
}

function Evidence({ checks, review }: protocol.Evidence): VNode {
  // A run on other files says nothing of these.
  const results = checks.state === 'passed' || checks.state === 'failed' ? checks.results : [];
  return (
    <>
      <Fact name="Checks" look={evidenceLooks[checks.state]} value={protocol.describeCheckEvidence(checks)}>
        {results.map(({ command, state, milliseconds }, index) => (
          <div key={index} class="result-check">
            <code class="plain">{revealHidden(command)}</code>
            <span class="description">
              {state === 'passed' ? protocol.describeDuration(milliseconds) : state.replace('-', ' ')}
            </span>
          </div>
        ))}
      </Fact>
      <Fact
        name="Review"
        look={evidenceLooks[review.state]}
        value={protocol.describeReviewEvidence(review)}
      />
    </>
  );
}

function Files({ result: { id, changes, unlanded } }: { result: protocol.ResultEntry }): VNode {
  const dialogs = useWorkDialogs();
  const listed = (
    name: string,
    icon: string,
    files: protocol.ChangeSummary,
    scope: protocol.ChangeScope,
    note = '',
  ): VNode => (
    <Fact
      key={JSON.stringify(scope)}
      name={name}
      look={{ icon, tone: 'muted' }}
      value={
        <>
          <LinkButton title="View the changes" onClick={() => dialogs.showChanges(scope)}>
            {keepCountsWhole(protocol.describeChanges(files))}
          </LinkButton>
          {note}
        </>
      }
    >
      <FileList changes={files} scope={scope} most={FILES_ON_A_CARD} />
    </Fact>
  );
  return (
    <>
      {changes?.fileCount ? (
        listed('Files', 'diff-multiple', changes, { of: 'result', resultId: id })
      ) : (
        <Fact name="Files" look={ABSENT} value={changes ? 'none changed in your folder' : 'not listed'} />
      )}
      {unlanded.map(({ agent, changes: apart }) =>
        listed(agent.name, 'git-branch', apart, { of: 'worktree', agent: agent.id }, ', not landed'),
      )}
    </>
  );
}

interface FactProps {
  name: string;
  look: Look | undefined;
  value: ComponentChildren;
  children?: ComponentChildren;
}

function Fact({ name, look = ABSENT, value, children }: FactProps): VNode {
  return (
    <li class="marked-line">
      <ToneIcon {...look} />
      <div class="grow">
        <p class="result-fact plain">
          <strong>{name}</strong>
          <span>{value}</span>
        </p>
        {children}
      </div>
    </li>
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
      <p class="description">Suggested checks for this room</p>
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
