/** The end of the agent form: additional arguments for the tool, and the skills that it brings. */
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Problem } from '../controls.tsx';
import { Fold } from '../fold.tsx';
import type { AgentDraft } from '../state/agent-draft.ts';
import { Fetched } from '../state/fetched.ts';
import type { Store } from '../state/store.ts';
import { Field } from './fields.tsx';

interface ToolExtrasProps {
  store: Store;
  draft: AgentDraft;
  change: (fields: Partial<AgentDraft>) => void;
}

type Item = [term: string, meaning: string];

export function ToolExtras({ store: { transport }, draft, change }: ToolExtrasProps): VNode {
  const { harness } = draft;
  const title = protocol.harnessTitles[harness];
  async function flags(): Promise<Item[]> {
    const answer = await transport.request(protocol.listArguments, { harness });
    return answer.flags.map(({ flag, takes }) => [flag, takes ?? '']);
  }
  async function skills(): Promise<Item[]> {
    const answer = await transport.request(protocol.listSkills, { harness });
    return answer.skills.map(({ name, description }) => [name, protocol.oneLine(description, 200)]);
  }
  return (
    <>
      {protocol.harnessesWithArguments.includes(harness) && (
        <div>
          <Field
            label="Additional CLI arguments"
            hint="One a line, with no quotes. They stay on this machine, unencrypted: put no secret here."
          >
            {(wiring) => (
              <textarea
                {...wiring}
                class="arguments"
                rows={2}
                wrap="off"
                spellcheck={false}
                value={draft.arguments}
                onInput={({ currentTarget }) => change({ arguments: currentTarget.value })}
              />
            )}
          </Field>
          <Fold summary={<span>Allowed flags</span>}>
            <Offers fetch={flags} ifEmpty="None." />
          </Fold>
        </div>
      )}
      <Fold summary={<span>Skills that {title} brings</span>}>
        <Offers fetch={skills} ifEmpty="None. The agent still gets Band's skills for its role." />
      </Fold>
    </>
  );
}

/** Asks when it is first drawn, because listing skills starts the tool. */
function Offers({ fetch, ifEmpty }: { fetch: () => Promise<Item[]>; ifEmpty: string }): VNode {
  const items = useMemo(() => {
    const fetched = new Fetched(fetch);
    void fetched.load();
    return fetched;
  }, []);
  const list = items.value.value;
  if (items.problem.value) return <Problem text={items.problem.value} />;
  if (!list?.length)
    return (
      <p class="description" role="status">
        {list ? ifEmpty : 'Asking the tool…'}
      </p>
    );
  return (
    <ul class="offers">
      {list.map(([term, meaning]) => (
        <li key={term}>
          <code>{term}</code> <span class="description">{meaning}</span>
        </li>
      ))}
    </ul>
  );
}
