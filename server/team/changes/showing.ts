/** The changes that `get_changes` shows an agent. */
import { pageOf } from '../../workspace/pages.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import type { UnlandedWork } from '../worktrees/worktrees.ts';
import { findAuthor } from './scopes.ts';

export interface ChangesWanted {
  since?: 'request' | 'room';
  author?: string;
  path?: string;
  page?: number;
}

interface Section {
  place: Workplace;
  tree: string;
  text: string;
}

export async function showChanges(work: RoomWork, agentId: string, wanted: ChangesWanted): Promise<string> {
  const { worktrees } = work;
  const author = wanted.author
    ? await findAuthor(work, wanted.author)
    : (await worktrees.placeOf(agentId)).worktreeOf;
  const unlanded = await worktrees.unlanded(author?.id);
  const sections = await Promise.all([
    ...unlanded.map((each) => describeUnlanded(each, wanted)),
    ...(author && unlanded.length > 0 ? [] : [describeFolder(work, wanted)]),
  ]);
  const texts = sections.map(({ place, text }) =>
    author || unlanded.length > 0 ? `${headingOf(place)}\n${text}` : text,
  );
  if (author && unlanded.length === 0) texts.unshift(`${author.name} has no unlanded work in a worktree.`);
  const page = pageOf(texts.join('\n\n'), wanted.page);
  // A later page must not vouch for files that changed after the first was read.
  if ((wanted.page ?? 1) === 1)
    for (const { place, tree } of sections) await work.verification.evidence.noteShown(agentId, place, tree);
  return page;
}

async function describeUnlanded(
  { place, base, tree }: UnlandedWork,
  { path }: ChangesWanted,
): Promise<Section> {
  return { place, tree, text: await place.workspace.describe({ since: base, until: tree, path }) };
}

async function describeFolder(
  { files, place }: RoomWork,
  { since = 'request', path }: ChangesWanted,
): Promise<Section> {
  const baseline = await files.baseline(since);
  const tree = baseline && (await place.workspace.snapshot());
  if (!baseline || !tree)
    throw new Error(
      'There is no diff: the folder was not a git repository that Band could read. Read the files.',
    );
  // With no `until`, the text also names the files that could not be read.
  return { place, tree, text: await place.workspace.describe({ since: baseline, path }) };
}

function headingOf({ worktreeOf, folder }: Workplace): string {
  return worktreeOf
    ? `# Unlanded work of ${worktreeOf.name}, in ${JSON.stringify(folder)}`
    : "# The room's folder";
}
