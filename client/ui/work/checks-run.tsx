/** One run of a room's checks in the timeline: a line once it has passed, and each command until then. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Fold } from '../fold.tsx';
import { ToneIcon, type Tone } from '../status.tsx';
import { revealHidden } from '../text/exact.ts';

type Check = Omit<protocol.CheckResult, 'output'>;

const looks: Record<Check['state'], { icon: string; tone: Tone }> = {
  waiting: { icon: 'circle-large', tone: 'muted' },
  running: { icon: 'loading', tone: 'info' },
  passed: { icon: 'pass', tone: 'success' },
  failed: { icon: 'error', tone: 'error' },
  'timed-out': { icon: 'error', tone: 'error' },
  skipped: { icon: 'circle-slash', tone: 'muted' },
  stopped: { icon: 'circle-slash', tone: 'muted' },
};

export function ChecksRun({ run }: { run: protocol.ChecksEntry }): VNode {
  return (
    <Fold
      startsOpen={run.state === 'running' || run.state === 'failed'}
      // Each state has its own default, which a choice made in another must not turn around.
      key={run.state}
      part={run.state}
      summary={
        <>
          <StateMark state={run.state} />
          <span class="plain grow">{protocol.describeChecksRun(run)}</span>
        </>
      }
    >
      {run.results.map((result, index) => (
        <CheckWithOutput key={`${index} ${result.state}`} result={result} index={index} />
      ))}
    </Fold>
  );
}

function CheckLine({ check }: { check: Check }): VNode {
  return (
    <>
      <StateMark state={check.state} />
      <span class="plain grow">
        <code>{revealHidden(check.command)}</code>{' '}
        <span class="description">{protocol.describeCheck(check)}</span>
      </span>
    </>
  );
}

function CheckWithOutput({ result, index }: { result: protocol.CheckResult; index: number }): VNode {
  const line = <CheckLine check={result} />;
  if (!result.output.trim()) return <div class="marked-line no-fold">{line}</div>;
  const hasFailed = result.state === 'failed' || result.state === 'timed-out';
  return (
    <Fold part={`${index} ${result.state}`} startsOpen={hasFailed} summary={line}>
      <Output text={result.output} />
    </Fold>
  );
}

/** Starts at its end, where test runners and compilers sum up. */
function Output({ text }: { text: string }): VNode {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => box.current?.scrollTo({ top: box.current.scrollHeight }), [text]);
  return (
    <pre ref={box} class="check-output" tabIndex={0}>
      {text.trimEnd()}
    </pre>
  );
}

function StateMark({ state }: { state: Check['state'] }): VNode {
  return <ToneIcon {...(looks[state] ?? looks.waiting)} />;
}
