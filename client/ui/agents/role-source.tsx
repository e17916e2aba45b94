/** The part of the agent form that says where a role comes from: typed text, a Markdown file or a skills folder. */
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Button, Problem } from '../controls.tsx';
import { fieldKeys } from '../keys.ts';
import { openRoleSource, pickRoleSource } from '../shell.ts';
import { RoleSourceKind, sourceFields, type AgentDraft } from '../state/agent-draft.ts';
import { Fetched } from '../state/fetched.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { Field, Select } from './fields.tsx';
import { SourceReport } from './source-report.tsx';

interface SourceProps {
  store: Store;
  draft: AgentDraft;
  fault: string | undefined;
  change: (fields: Partial<AgentDraft>) => void;
}

const sourceTitles: Record<RoleSourceKind, string> = {
  prompt: 'Typed prompt',
  file: 'Markdown file',
  folder: 'Skills folder',
};

const linkLooks = {
  file: { label: 'File path', open: 'Open file', hint: 'Band reads the file again at each start.' },
  folder: {
    label: 'Folder path',
    open: 'Reveal folder',
    hint: 'Band reads the folder again at each start. Use only skills that you trust: they can run and allow commands.',
  },
};

const TYPING_PAUSE_MS = 400;

export function RoleSourceFields(props: SourceProps): VNode | null {
  const { draft, fault, change } = props;
  const isCustom = draft.role === 'custom';
  // Any role can have a source, and the fields must not vanish as it is emptied.
  const hasHadSource = useRef(false);
  hasHadSource.current ||= draft[sourceFields[draft.source]] !== '';
  if (!isCustom && !hasHadSource.current) return null;
  return (
    <>
      <Select
        label="Role source"
        hint={isCustom ? undefined : 'Given to the agent on top of its role. It can be empty.'}
        value={draft.source}
        options={RoleSourceKind.options.map((kind) => [kind, sourceTitles[kind]])}
        onChange={(source) => change({ source })}
      />
      {draft.source === 'prompt' ? (
        <Field label="Prompt" fault={fault}>
          {(wiring) => (
            <textarea
              {...wiring}
              value={draft.prompt}
              onInput={({ currentTarget }) => change({ prompt: currentTarget.value })}
            />
          )}
        </Field>
      ) : (
        <LinkedSource key={draft.source} kind={draft.source} {...props} />
      )}
    </>
  );
}

function LinkedSource(props: SourceProps & { kind: protocol.LinkedSource['kind'] }): VNode {
  const { store, draft, fault, change, kind } = props;
  const { transport } = store;
  const link = store.link.value;
  const hasEditor = link.state === 'connected' && link.abilities.includes('editor');
  const { label, open, hint } = linkLooks[kind];
  const typed = draft[sourceFields[kind]];
  const path = typed.trim();
  const action = useAction();
  const checked = useMemo(
    () => new Fetched(() => transport.request(protocol.checkRoleSource, { kind, path })),
    [path],
  );
  const check = (): void => void (path && checked.load());
  const report = checked.value.value;

  useEffect(() => {
    const pause = setTimeout(check, TYPING_PAUSE_MS);
    // The person may be coming back from repairing it.
    window.addEventListener('focus', check);
    return () => {
      clearTimeout(pause);
      window.removeEventListener('focus', check);
    };
  }, [checked, link.state]);

  function choose(next: string): void {
    action.forgetProblem();
    change({ [sourceFields[kind]]: next });
  }
  const browse = (): void =>
    action.run(async () => {
      const picked = await transport.request(pickRoleSource, { kind, near: report?.path });
      if (picked.path === path) check();
      else if (picked.path) choose(picked.path);
    });
  const show = (source: protocol.LinkedSource & { line?: number }): void =>
    action.run(() => transport.request(openRoleSource, source));

  return (
    <div class="role-source">
      <Field label={label} hint={hint} fault={fault}>
        {(wiring) => (
          <input
            {...wiring}
            type="text"
            spellcheck={false}
            autocomplete="off"
            maxLength={4096}
            placeholder="Absolute, or from this project"
            title={path}
            value={typed}
            onInput={({ currentTarget }) => choose(currentTarget.value)}
            onKeyDown={fieldKeys(check)}
          />
        )}
      </Field>
      {(hasEditor || path) && (
        <div class="actions">
          {hasEditor && <Button onClick={browse}>Browse…</Button>}
          {hasEditor && path && (
            <Button onClick={() => show({ kind, path: report?.path ?? path })}>{open}</Button>
          )}
          {path && <Button onClick={check}>Check</Button>}
        </div>
      )}
      <Problem text={action.problem ?? checked.problem.value} />
      {report && (
        <SourceReport
          kind={kind}
          report={report}
          onSuggestion={choose}
          onOpen={hasEditor ? (file, line) => show({ kind: 'file', path: file, line }) : undefined}
        />
      )}
    </div>
  );
}
