/** The one form that adds, connects and edits an agent. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Harness, harnessTitles, Role, roleTitles } from '../../../server/protocol/index.ts';
import { Banner, Button, IconButton, Problem } from '../controls.tsx';
import { fieldKeys } from '../keys.ts';
import { faultsOf, withHarness, withRole, type AgentDraft } from '../state/agent-draft.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { Field, ModelFields, PermissionField, Select } from './fields.tsx';
import { RoleSourceFields } from './role-source.tsx';
import { ToolExtras } from './tool-extras.tsx';
import { toolStatusTitles, useDiagnosis } from './tools.tsx';
import { UnconfirmedBanner } from './unconfirmed.tsx';
import { roleLooks } from './wording.ts';

const wordings: Record<AgentDraft['purpose'], { title: string; verb: string }> = {
  add: { title: 'Add agent', verb: 'Add' },
  connect: { title: 'Connect agent', verb: 'Connect' },
  edit: { title: 'Edit agent', verb: 'Save' },
};

export function AgentForm({ store, draft }: { store: Store; draft: AgentDraft }): VNode {
  const { teamSetup, overview } = store;
  useDiagnosis(store);
  const form = useRef<HTMLElement>(null);
  const saving = useAction();
  const triedToSave = useSignal(false);
  const { title, verb } = wordings[draft.purpose];
  const isMember = overview.allAgents.value?.some(({ id, project }) => id === draft.agentId && project);
  const faults = triedToSave.value && !isMember ? faultsOf(draft) : {};
  const unconfirmed = teamSetup.saves.blocking(draft);
  const canSave = !unconfirmed && !saving.running && store.link.value.state === 'connected';

  useLayoutEffect(
    () => form.current?.querySelector<HTMLElement>('input:not([readonly]), select')?.focus(),
    [],
  );
  useLayoutEffect(
    () => form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(),
    [triedToSave.value],
  );

  function change(fields: Partial<AgentDraft>): void {
    // A file dialog answers long after it was opened.
    const current = teamSetup.draft.value;
    if (current?.agentId === draft.agentId) teamSetup.draft.value = { ...current, ...fields };
    saving.forgetProblem();
  }
  function close(): void {
    teamSetup.draft.value = null;
    requestAnimationFrame(() => document.getElementById('tab-agents')?.focus());
  }
  function save(): void {
    triedToSave.value = true;
    if (!canSave || (!isMember && Object.keys(faultsOf(draft)).length > 0)) return;
    saving.run(async () => {
      if (await teamSetup.saves.save(draft)) {
        if (teamSetup.draft.value === draft) close();
      } else {
        // Where the connection is gone too, the next one loads the list.
        overview.loadAgents().catch(() => undefined);
      }
    });
  }

  return (
    <section ref={form} class="pane" aria-label={title}>
      <header class="pane-header">
        <IconButton icon="arrow-left" label="Back to agents" onClick={close} />
        <h1 class="clip grow">{title}</h1>
      </header>
      <div class="scroll agent-form-body">
        <div class="agent-form readable">
          <Field label="Name" fault={faults.name}>
            {(wiring) => (
              <input
                {...wiring}
                type="text"
                spellcheck={false}
                autocomplete="off"
                placeholder="What follows the @ in a mention"
                readOnly={draft.purpose === 'connect' || isMember}
                value={draft.name}
                onInput={({ currentTarget }) => change({ name: currentTarget.value })}
                onKeyDown={fieldKeys(save)}
              />
            )}
          </Field>
          {isMember ? (
            <p class="description">
              Its name, role and instructions come from the team file. The rest holds on this machine only.
            </p>
          ) : (
            <>
              <Select
                label="Role"
                hint={roleLooks[draft.role].meaning}
                value={draft.role}
                options={Role.options.map((role) => [role, roleTitles[role]])}
                onChange={(role) => change(withRole(draft, role))}
              />
              <RoleSourceFields store={store} draft={draft} fault={faults.source} change={change} />
            </>
          )}
          <HarnessField
            store={store}
            harness={draft.harness}
            onChange={(harness) => change(withHarness(draft, harness))}
          />
          <ModelFields
            key={draft.harness}
            tool={teamSetup.tool(draft.harness)}
            defaultModel={teamSetup.defaultModel(draft.harness)}
            draft={draft}
            change={change}
          />
          <PermissionField tool={teamSetup.tool(draft.harness)} draft={draft} change={change} />
          <ToolExtras key={`extras ${draft.harness}`} store={store} draft={draft} change={change} />
          <p class="description">
            Band writes the agent's profile description from its role, tool, model and effort, and replaces
            any other.
            {draft.purpose === 'edit' &&
              ' A running agent takes changes at its next start, and a lower permission at its next turn.'}
          </p>
        </div>
      </div>
      <footer class="agent-form-footer readable">
        <Problem text={saving.problem} />
        {unconfirmed && <UnconfirmedBanner store={store} save={unconfirmed} />}
        <div class="actions">
          <Button primary unavailable={!canSave} onClick={save}>
            {saving.running ? 'Saving…' : verb}
          </Button>
          <Button onClick={close}>Cancel</Button>
        </div>
      </footer>
    </section>
  );
}

function HarnessField(props: {
  store: Store;
  harness: Harness;
  onChange: (harness: Harness) => void;
}): VNode {
  const { teamSetup } = props.store;
  const { diagnosis } = teamSetup;
  const loading = diagnosis.loading.value;
  const problem = teamSetup.tool(props.harness)?.problem ?? diagnosis.problem.value;
  function titleOf(harness: Harness): string {
    const status = teamSetup.tool(harness)?.status ?? 'ready';
    return (
      harnessTitles[harness] + (status === 'ready' ? '' : ` (${toolStatusTitles[status].toLowerCase()})`)
    );
  }
  return (
    <>
      <Select
        label="Harness"
        hint={loading ? 'Asking the tools for their models…' : 'The coding tool that runs this agent.'}
        value={props.harness}
        options={Harness.options.map((harness) => [harness, titleOf(harness)])}
        onChange={props.onChange}
      />
      {problem && (
        <Banner level="warning" text={problem}>
          <Button unavailable={loading} onClick={() => void diagnosis.load()}>
            Check again
          </Button>
        </Banner>
      )}
    </>
  );
}
