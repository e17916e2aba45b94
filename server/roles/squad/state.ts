/** A Squad's decisions and histories. Band writes nothing there but new files in the decisions inbox. */
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { oneLine } from '../../protocol/wording.ts';
import { wholeEntry } from '../memory/entries.ts';
import type { Notes } from '../memory/extract.ts';
import { readNotes, type Note, type Recorded } from '../memory/memory.ts';
import { createFile, makeFolder } from '../memory/writing.ts';
import { memberFolder } from './charter.ts';
import { orNotice } from './project-tree.ts';
import { labelOf, type SquadFolder } from './settings.ts';

export const INBOX = 'decisions/inbox';

const DECISION_FILES = ['decisions/decisions.md', 'decisions.md'];
const MAX_INBOX_FILES = 200;
const MAX_INBOX_CHARACTERS = 2_000_000;

export async function readDecisions(squad: SquadFolder): Promise<Notes[]> {
  const merged = DECISION_FILES.map((name) =>
    readNotes(squad.tree, path.join(squad.path, name), squad.notify),
  );
  return Promise.all([...merged, readInbox(squad)]);
}

/** `charter` is absolute. A history lies beside it, or else in the folder of one of the member's names. */
export async function readHistory(squad: SquadFolder, names: string[], charter?: string): Promise<Notes[]> {
  const beside = charter && path.dirname(charter);
  const isOwn = beside && !path.relative(path.join(squad.path, 'agents'), path.dirname(beside));
  const folder = isOwn ? beside : await memberFolder(squad, names);
  return folder ? [await readNotes(squad.tree, path.join(folder, 'history.md'), squad.notify)] : [];
}

/** Leaves a proposal for Squad's Scribe to merge, unless it is in the inbox or was merged already. */
export async function proposeDecision(squad: SquadFolder, note: Note): Promise<Recorded> {
  const body = [`**What:** ${note.text}`, ...(note.why ? [`**Why:** ${note.why}`] : [])].join('\n');
  for (const { entries, paths } of await readDecisions({ ...squad, notify: () => undefined })) {
    const isThere = entries.some(({ text }) => `${text}\n`.includes(`\n${body}\n`));
    if (isThere && paths[0]) return { path: paths[0], isNew: false };
  }

  const { root } = squad.tree;
  const inbox = await makeFolder(root, path.relative(root, path.join(squad.path, INBOX)).split(path.sep));
  const title = oneLine(note.text.split(/<br>|(?<=\w)\.(?:\s|$)/, 1)[0] || note.text, 72);
  const words =
    title
      .toLowerCase()
      .normalize('NFKD')
      .match(/[a-z\d]+/g) ?? [];
  // Named by its content, so that two writers collide only over the same decision.
  const digest = createHash('sha256').update(body).digest('hex').slice(0, 10);
  const slug = [note.author.toLowerCase(), ...words.slice(0, 5).map((word) => word.slice(0, 12)), digest];
  const file = path.join(inbox, `${slug.join('-')}.md`);
  const time = `${note.time.toISOString().slice(0, 19)}Z`;
  return {
    path: file,
    isNew: await createFile(file, `### ${time}: ${title}\n**By:** ${note.author}\n${body}\n`),
  };
}

async function readInbox(squad: SquadFolder): Promise<Notes> {
  const { tree } = squad;
  const label = labelOf(squad, INBOX);
  const listed = (await orNotice(tree.list(squad.path, INBOX), label, squad.notify)) ?? [];
  const files = await Promise.all(
    listed
      .filter((file) => /\.md$/i.test(file) && !/^(\.|readme\.md$)/i.test(path.basename(file)))
      .map(async (file) => ({ file, time: (await stat(file).catch(() => undefined))?.mtimeMs ?? 0 })),
  );
  const entries = [];
  let characters = 0;
  for (const { file } of files.sort((a, b) => b.time - a.time).slice(0, MAX_INBOX_FILES)) {
    const read = tree.read(path.dirname(file), path.basename(file));
    const found = await orNotice(read, `A file in ${label}`, squad.notify);
    if (found) entries.unshift(wholeEntry(found.text, found.modified));
    characters += found?.text.length ?? 0;
    if (characters > MAX_INBOX_CHARACTERS) break;
  }
  return { entries, paths: files[0] ? [path.dirname(files[0].file)] : [] };
}
