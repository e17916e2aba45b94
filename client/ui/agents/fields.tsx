/** The agent form's fields, with the choices that the installed tool reports. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { Permission, type ToolReport } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
import { effortsOf, type AgentDraft } from '../state/agent-draft.ts';
import { permissionLooks } from './wording.ts';

interface Wiring {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': boolean;
}

interface FieldProps {
  label: string;
  hint?: string;
  fault?: string;
  children: (wiring: Wiring) => VNode;
}

export function Field({ label, hint, fault, children }: FieldProps): VNode {
  const id = useId();
  const note = fault ?? hint;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, 'aria-describedby': note && `${id}-note`, 'aria-invalid': !!fault })}
      {note && (
        <p id={`${id}-note`} class={fault ? 'fault' : 'description'} role={fault ? 'alert' : undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  hint?: string;
  value: Value;
  options: [value: Value, title: string][];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({
  label,
  hint,
  value,
  options,
  onChange,
}: SelectProps<Value>): VNode {
  return (
    <Field label={label} hint={hint}>
      {(wiring) => (
        <div class="select">
          <select
            {...wiring}
            value={value}
            onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]?.[0] ?? value)}
          >
            {options.map(([option, title]) => (
              <option key={option} value={option}>
                {title}
              </option>
            ))}
          </select>
          <Icon name="chevron-down" />
        </div>
      )}
    </Field>
  );
}

interface ToolFieldProps {
  tool: ToolReport | undefined;
  draft: AgentDraft;
  change: (fields: Partial<AgentDraft>) => void;
}

/** No model's id is a space. */
const OTHER_MODEL = ' ';

export function ModelFields({
  tool,
  draft: { model, effort },
  change,
  defaultModel,
}: ToolFieldProps & { defaultModel: string | undefined }): VNode {
  const choseOther = useSignal(false);
  // Claude Code lists its default as a model of its own, which would make a second "Default".
  const models = (tool?.models ?? []).filter(({ id }) => id !== 'default' || id === model);
  const isTyped = choseOther.value || (model !== '' && !models.some(({ id }) => id === model));
  const efforts = [...new Set([...effortsOf(tool, model || (defaultModel ?? '')), effort])].filter(Boolean);

  function choose(choice: string): void {
    choseOther.value = choice === OTHER_MODEL;
    const next = choice.trim();
    change({ model: next, effort: effortsOf(tool, next).includes(effort) ? effort : '' });
  }
  function type(name: string): void {
    choseOther.value = true;
    change({ model: name });
  }

  return (
    <>
      <div class="field-pair">
        <Select
          label="Model"
          value={isTyped ? OTHER_MODEL : model}
          options={[
            ['', defaultModel ? `Default (${defaultModel})` : 'Default'],
            ...models.map(({ id, title }): [string, string] => [id, title]),
            [OTHER_MODEL, 'Other…'],
          ]}
          onChange={choose}
        />
        <Select
          label="Effort"
          value={effort}
          options={[['', 'Default'], ...efforts.map((one): [string, string] => [one, one])]}
          onChange={(one) => change({ effort: one })}
        />
      </div>
      {isTyped && (
        <Field label="Model name" hint="Passed to the tool as you type it.">
          {(wiring) => (
            <input
              {...wiring}
              type="text"
              maxLength={200}
              spellcheck={false}
              value={model}
              onInput={({ currentTarget }) => type(currentTarget.value)}
            />
          )}
        </Field>
      )}
    </>
  );
}

export function PermissionField({ tool, draft, change }: ToolFieldProps): VNode {
  return (
    <fieldset class="field">
      <legend>Permission</legend>
      {Permission.options.map((permission) => (
        <label key={permission} class="choice">
          <input
            type="radio"
            name="permission"
            checked={permission === draft.permission}
            onChange={() => change({ permission })}
          />
          <span class="grow">
            {permissionLooks[permission].title}{' '}
            {tool && <span class="mode-name">{tool.modes[permission]}</span>}
            <span class="description block">{permissionLooks[permission].meaning}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
