/** The project's own team: how its file stands, the offer to write one, and the offer of its Squad. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import * as z from 'zod';
import {
  harnessTitles,
  importTeam,
  initTeam,
  roleTitles,
  type ProjectMember,
  type ProjectTeam,
} from '../../../server/protocol/index.ts';
import { Banner, Button, Icon, Problem, Section, Sentence } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import type { Stored } from '../state/stored.ts';
import { useAction } from '../use-action.ts';
import './project-team.css';
import { roleLooks } from './wording.ts';

/** The file changes under the app, by an edit or a branch switch, so it is read when the person comes back. */
export function useProjectTeam({ overview, link, hub }: Store): void {
  const isConnected = link.value.state === 'connected' && hub.offers('team');
  useEffect(() => {
    if (!isConnected) return undefined;
    const refresh = (): void => overview.refreshTeam();
    void overview.projectTeam.load();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [isConnected, overview]);
}

export function ProjectTeamProblem({
  store,
  problem,
}: {
  store: Store;
  problem: string | null;
}): VNode | null {
  if (!problem) return null;
  return (
    <Banner level="error" text={problem}>
      <Button onClick={() => store.overview.refreshTeam()}>Read it again</Button>
    </Banner>
  );
}

/** On the Agents tab. */
export function TeamFileSection({ store }: { store: Store }): VNode | null {
  const { overview } = store;
  const writing = useAction();
  const found = overview.projectTeam.value.value;
  if (!found || overview.projectTeam.problem.value) return null;
  const { team } = found;
  if (team?.source === 'squad') return <SquadOffer store={store} squad={team} />;
  const text = team
    ? `New chats get the members in \`${team.label}\`. Edit that file to change the team for everyone. What you change here holds on this machine only.`
    : 'Keep this team in the project, and whoever clones it gets the same agents.';
  return (
    <Section title="Team file">
      <div class="project-team-text">
        <Sentence text={text} />
        {!team && (
          <Button
            unavailable={writing.running}
            onClick={() => writing.run(() => overview.saveTeam(initTeam))}
          >
            {writing.running ? 'Writing…' : 'Write .band/team.yaml'}
          </Button>
        )}
      </div>
      <Problem text={writing.problem} />
      <Notices notices={[...overview.savingNotices.value, ...(team?.notices ?? [])]} />
    </Section>
  );
}

/** On the Chats tab, until the person puts it off. Null while there is none to show. */
export function useSquadOffer(store: Store): VNode | null {
  const isPutOff = useSignal(true);
  const team = store.overview.projectTeam.value.value?.team;
  const squad = team?.source === 'squad' ? team : undefined;
  const isOffered = squad !== undefined;
  useEffect(() => {
    if (isOffered)
      putOffMark(store)
        .read()
        .then(
          (mark) => (isPutOff.value = mark === true),
          () => (isPutOff.value = false),
        );
  }, [isOffered, store, isPutOff]);
  if (!squad || isPutOff.value) return null;
  const putOff = (): void => {
    isPutOff.value = true;
    // At worst the offer comes back.
    putOffMark(store)
      .write(true)
      .catch(() => undefined);
  };
  return <SquadOffer store={store} squad={squad} onPutOff={putOff} />;
}

function putOffMark(store: Store): Stored<boolean> {
  return store.stored('folder', 'squadOfferPutOff', z.boolean());
}

function SquadOffer({
  store,
  squad,
  onPutOff,
}: {
  store: Store;
  squad: ProjectTeam;
  onPutOff?: () => void;
}): VNode {
  const saving = useAction();
  return (
    <Section title="Squad in this project">
      <div class="project-team-text">
        <Sentence
          text={`Band can run the team in \`${squad.label}\`, with its charters, routing and decisions:`}
        />
      </div>
      <ul aria-label="Members">
        {squad.members.map((member) => (
          <SquadRow key={member.name} member={member} />
        ))}
        {squad.skipped.map(({ name, reason }) => (
          <li key={name} class="project-member description">
            <Icon name="circle-slash" />
            <p class="grow">
              {name}: {reason}
            </p>
          </li>
        ))}
      </ul>
      <Notices notices={squad.notices} />
      <Problem text={saving.problem} />
      <div class="project-team-text">
        <Sentence text="Importing writes `.band/team.yaml`. The Squad's own files stay as they are." />
        <div class="actions">
          <Button
            primary
            unavailable={saving.running}
            onClick={() => saving.run(() => store.overview.saveTeam(importTeam))}
          >
            {saving.running ? 'Importing…' : 'Import this team'}
          </Button>
          {onPutOff && <Button onClick={onPutOff}>Not now</Button>}
        </div>
      </div>
    </Section>
  );
}

function SquadRow({ member: { name, title, role, harness, model } }: { member: ProjectMember }): VNode {
  const runsOn = harness ? [harnessTitles[harness], model ?? 'default model'] : ['no tool yet'];
  return (
    <li class="project-member">
      <Icon name={roleLooks[role].icon} />
      <div class="grow">
        <p>
          {name} <span class="description">{title}</span>
        </p>
        <p class="description">{[roleTitles[role], ...runsOn].join(' · ')}</p>
      </div>
    </li>
  );
}

function Notices({ notices }: { notices: string[] }): VNode | null {
  return notices.length > 0 ? <Banner level="warning" text={notices.join('\n')} /> : null;
}
