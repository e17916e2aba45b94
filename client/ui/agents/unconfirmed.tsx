/** A save that got no answer: the warning, and the review that compares what was sent with what Band has. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { harnessTitles, oneLine, roleTitles, type Agent } from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Banner, Button } from '../controls.tsx';
import { draftToEdit, isSameName, sourceFields, type AgentDraft } from '../state/agent-draft.ts';
import type { UnconfirmedSave } from '../state/agent-saves.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { permissionLooks } from './wording.ts';

const comparedFields: [title: string, read: (draft: AgentDraft) => string][] = [
  ['Name', ({ name }) => name.trim()],
  ['Role', ({ role }) => roleTitles[role]],
  ['Harness', ({ harness }) => harnessTitles[harness]],
  ['Model', ({ model }) => model.trim() || 'Default'],
  ['Effort', ({ effort }) => effort || 'Default'],
  ['Permission', ({ permission }) => permissionLooks[permission].title],
  ['Role source', (draft) => draft[sourceFields[draft.source]].trim() || 'None'],
];

export function UnconfirmedBanner({ store, save }: { store: Store; save: UnconfirmedSave }): VNode {
  const reviewing = useSignal(false);
  const refreshing = useAction();
  const review = (): void =>
    refreshing.run(() => store.overview.loadAgents().then(() => (reviewing.value = true)));
  const text = `Band got no answer when saving ${save.draft.name}, so the save may or may not have worked. Review it before you save this agent again.`;
  return (
    <>
      <Banner level="warning" text={refreshing.problem ? `${text}\n${refreshing.problem}` : text}>
        <Button unavailable={refreshing.running} onClick={review}>
          Review
        </Button>
      </Banner>
      {reviewing.value && <Review store={store} save={save} onClose={() => (reviewing.value = false)} />}
    </>
  );
}

function Review({
  store,
  save,
  onClose,
}: {
  store: Store;
  save: UnconfirmedSave;
  onClose: () => void;
}): VNode {
  const { teamSetup, overview } = store;
  const sent = save.draft;
  const isSent = ({ id, name }: Agent): boolean =>
    sent.agentId ? id === sent.agentId : isSameName(name, sent.name);
  const agent = overview.agents.value?.find(isSent);
  const now = agent && draftToEdit(agent);
  const arrived = now && comparedFields.every(([, read]) => read(sent) === read(now));

  async function clear(): Promise<void> {
    const open = teamSetup.draft.value;
    const draft = open && teamSetup.saves.blocking(open)?.id === save.id ? open : sent;
    await teamSetup.saves.clear(save);
    // The draft comes back. If the agent exists by now, saving it must not make a second one.
    teamSetup.open(draft);
    teamSetup.draft.value = agent ? { ...draft, purpose: 'edit', agentId: agent.id } : draft;
  }

  return (
    <Confirm title={`Review the save of ${sent.name}`} verb="Clear" onConfirm={clear} onClose={onClose}>
      <p>
        {arrived && 'The save worked. Band has what you sent:'}
        {now && !arrived && 'Band has something else now. You sent:'}
        {!now && 'This machine runs no such agent now. You sent:'}
      </p>
      <dl class="comparison">
        {comparedFields.map(([title, read]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              {oneLine(read(sent), 64)}
              {now && read(now) !== read(sent) && <strong> Now: {oneLine(read(now), 64)}</strong>}
            </dd>
          </div>
        ))}
      </dl>
      <p class="description">
        {!arrived && 'The earlier save may still arrive. '}Clear lets you save again, and opens your draft.
      </p>
    </Confirm>
  );
}
