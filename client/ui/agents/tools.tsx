/** The coding tools that Band found, and what each lacks. */
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Harness, harnessTitles, type ToolReport } from '../../../server/protocol/index.ts';
import { Icon, IconButton, Problem, Section, Sentence } from '../controls.tsx';
import { Fold } from '../fold.tsx';
import type { Store } from '../state/store.ts';

export const toolStatusTitles: Record<ToolReport['status'], string> = {
  ready: 'Ready',
  'not-installed': 'Not installed',
  'missing-capability': 'Not usable',
  'signed-out': 'Signed out',
};

export function useDiagnosis({ link, teamSetup }: Store): void {
  const { state } = link.value;
  useEffect(() => {
    if (state === 'connected') teamSetup.diagnoseOnce();
  }, [state, teamSetup]);
}

export function Tools({ store }: { store: Store }): VNode {
  useDiagnosis(store);
  const { diagnosis } = store.teamSetup;
  const loading = diagnosis.loading.value;
  const again = (
    <IconButton
      icon={loading ? 'loading' : 'refresh'}
      label="Check again"
      unavailable={loading}
      onClick={() => void diagnosis.load()}
    />
  );
  const failedChecks = diagnosis.value.value?.checks.filter(({ ok }) => !ok) ?? [];
  return (
    <Section title="Coding tools" action={again}>
      <Problem text={diagnosis.problem.value} />
      <ul aria-busy={loading}>
        {Harness.options.map((harness) => {
          const tool = store.teamSetup.tool(harness);
          const unknown = diagnosis.problem.value ? 'Not checked' : 'Checking…';
          const status = tool
            ? [toolStatusTitles[tool.status], tool.version].filter(Boolean).join(' · ')
            : unknown;
          const ok = tool && tool.status === 'ready';
          return (
            <Finding
              key={harness}
              name={harnessTitles[harness]}
              {...{ ok, status }}
              path={tool?.path}
              problem={tool?.problem}
              isAbsent={tool?.status === 'not-installed'}
            />
          );
        })}
        {failedChecks.map(({ name, detail }) => (
          <Finding key={name} name={name} ok={false} problem={detail} />
        ))}
      </ul>
    </Section>
  );
}

interface FindingProps {
  name: string;
  /** Undefined until it is known. */
  ok: boolean | undefined;
  status?: string;
  path?: string;
  problem?: string;
  /** Few people have all five tools, so a missing one is no warning. */
  isAbsent?: boolean;
}

function Finding({ name, ok, status, path, problem, isAbsent }: FindingProps): VNode {
  return (
    <li class="finding">
      <span class={ok ? 'state-icon success' : 'state-icon'}>
        <Icon name={ok === undefined || isAbsent ? 'circle-large' : ok ? 'pass' : 'warning'} />
      </span>
      <span class="clip" title={path}>
        {name} <span class="description">{status}</span>
      </span>
      {problem && !isAbsent && <Sentence text={problem} />}
      {problem && isAbsent && (
        <Fold summary={<span>How to add it</span>}>
          <Sentence text={problem} />
        </Fold>
      )}
    </li>
  );
}
