/** The room tool that adds to the team's memory. Band does the writing, so it serves read-only agents too. */
import path from 'node:path';
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import { count } from '../../protocol/index.ts';
import {
  DECISIONS_FILE,
  learningsFile,
  MAX_NOTE_BYTES,
  noteText,
  recordDecision,
  recordLearning,
  type Note,
  type Recorded,
} from '../../roles/memory/memory.ts';
import { errorCode, UnusableFile, type ProjectTree } from '../../roles/squad/project-tree.ts';
import { labelOf, type SquadFolder } from '../../roles/squad/settings.ts';
import { INBOX, proposeDecision } from '../../roles/squad/state.ts';
import { Serial } from '../serial.ts';
import { defineTool } from './define.ts';

export interface MemoryPlace {
  tree: ProjectTree;
  squad?: SquadFolder;
  author: string;
  /** The room's folder, where the agent's paths start. */
  folder: string;
}

/** For the whole server, so that a repeat which arrives during the first call finds its entry. */
const writes = new Serial();

export function memoryTools(place: MemoryPlace): RoomTool[] {
  return [
    defineTool(
      'remember',
      'Keep a lasting decision for the whole team, or a learning for yourself, in the repository. Later sessions are given it.',
      { kind: z.enum(['decision', 'learning']), text: z.string(), why: z.string().optional() },
      async ({ kind, text, why = '' }) => {
        const note = { author: place.author, text: noteText(text), why: noteText(why), time: new Date() };
        if (note.text === '') throw new Error('The text is empty. Say what is to be remembered.');
        const size = Buffer.byteLength(note.text + note.why);
        if (size > MAX_NOTE_BYTES) {
          throw new Error(
            `That is ${count(size)} bytes, and the limit is ${count(MAX_NOTE_BYTES)}. Nothing was stored. Shorten it, or make several entries.`,
          );
        }
        const recorded = await writes.run(() => store(place, kind, note));
        const where = pathFrom(place.folder, recorded.path);
        return recorded.isNew
          ? `Recorded in ${where}. Sessions that are running now are not told.`
          : `Already in ${where}, so not stored again. If it was overruled since, record it with what it replaces.`;
      },
    ),
  ];
}

export function pathFrom(folder: string, file: string): string {
  return path.relative(folder, file).split(path.sep).join('/');
}

async function store(
  { tree, squad }: MemoryPlace,
  kind: 'decision' | 'learning',
  note: Note,
): Promise<Recorded> {
  try {
    if (kind === 'learning') return await recordLearning(tree, note);
    return await (squad ? proposeDecision(squad, note) : recordDecision(tree, note));
  } catch (cause) {
    const decisions = squad ? labelOf(squad, INBOX) : DECISIONS_FILE;
    const file = kind === 'learning' ? learningsFile(note.author) : decisions;
    const problem = cause instanceof UnusableFile ? cause.message : `cannot be written (${errorCode(cause)})`;
    throw new Error(`${file} ${problem}. Nothing was stored: tell the person, and give them the text.`, {
      cause,
    });
  }
}
