/** A team's memory in `.band/memory`: one file of decisions, and one of learnings for each agent. */
import path from 'node:path';
import { orNotice, spelling, type ProjectTree } from '../squad/project-tree.ts';
import { SIGNATURE, splitEntries } from './entries.ts';
import { visible, type Notes } from './extract.ts';
import { appendLine, createFile, makeFolder } from './writing.ts';

export const MAX_NOTE_BYTES = 2000;

export interface Note {
  author: string;
  /** Each has passed `noteText`. */
  text: string;
  why?: string;
  time: Date;
}

export interface Recorded {
  /** Absolute. */
  path: string;
  isNew: boolean;
}

const FOLDER = '.band/memory';
export const DECISIONS_FILE = `${FOLDER}/decisions.md`;

/** An entry is one line, which is the unit that a union merge keeps whole. */
const ATTRIBUTES = '# Keeps the entries of both sides when branches are merged.\n*.md merge=union\n';

export function learningsFile(agent: string): string {
  // Windows keeps these names for devices, whatever follows the dot.
  const name = agent.toLowerCase().replace(/^(con|prn|aux|nul|com\d|lpt\d)$/, '$1_');
  return `${FOLDER}/agents/${name}.md`;
}

/** On one line, so that it cannot begin another entry, and with nothing that hides text from a reader. */
export function noteText(given: string): string {
  return given
    .split(/[\n\v\f\r\u0085\u2028\u2029]/)
    .map((line) => visible(line).trim())
    .filter(Boolean)
    .join('<br>')
    .replace(/<(?=!--|\/?band-)/gi, '&lt;')
    .replace(/([*_]{2})(by|author|date|status|what|why)(:\1|\1:)/gi, '$2:');
}

export function recordDecision(tree: ProjectTree, note: Note): Promise<Recorded> {
  return record(tree, DECISIONS_FILE, '# Team decisions', note);
}

export function recordLearning(tree: ProjectTree, note: Note): Promise<Recorded> {
  return record(tree, learningsFile(note.author), `# What ${note.author} has learned`, note);
}

/** The entries of a file that may not exist. Its `paths` are absolute. */
export async function readNotes(
  tree: ProjectTree,
  file: string,
  notify: (notice: string) => void,
): Promise<Notes> {
  const label = tree.relative(path.resolve(tree.folder, file));
  const found = await orNotice(tree.read(tree.folder, label), label, notify);
  return found
    ? { entries: await splitEntries(found.text), paths: [found.path] }
    : { entries: [], paths: [] };
}

async function record(tree: ProjectTree, file: string, header: string, note: Note): Promise<Recorded> {
  const folder = await makeFolder(tree.folder, path.posix.dirname(file).split('/'));
  await createFile(path.join(await makeFolder(tree.folder, FOLDER.split('/')), '.gitattributes'), ATTRIBUTES);
  const name = path.posix.basename(file);
  const target = path.join(folder, (await spelling(folder, name)) ?? name);
  const body = note.why ? `${note.text} Why: ${note.why}` : note.text;
  const time = note.time.toISOString().slice(0, 16).replace('T', ' ');
  const isNew = await appendLine(target, {
    header,
    line: `- ${time} UTC, **${note.author}**: ${body}`,
    isThere: (text) => text.split(/[\r\n]/).some((line) => line.replace(SIGNATURE, '').trimEnd() === body),
  });
  return { path: target, isNew };
}
