/** What the reader of each tool's own store of conversations provides. */
import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { Environment } from '../coding-agent.ts';
import type { Transcript } from './transcript.ts';

export interface Search {
  /** The real path of the folder whose sessions are wanted. */
  folder: string;
  home: string;
  environment: Environment;
  /** Tells the person of something that was left out. */
  warn(message: string): void;
}

export interface StoredSession {
  id: string;
  /** What the person named it. */
  name?: string;
  /** What the tool called it. */
  title?: string;
  branch?: string;
  updatedAt: number;
  /** Changes whenever the session does. */
  revision: string;
  /** Works only until the store is asked for the next session. Stops early once the transcript `isFull`. */
  read(transcript: Transcript): Promise<void>;
}

/** Yields nothing when the tool has never run. */
export type Store = (search: Search) => AsyncGenerator<StoredSession, void>;

/** A tool may have recorded a folder by a link to it. Each path is looked up once. */
export function folderMatcher(folder: string): (recorded: string) => Promise<boolean> {
  const known = new Map([[folder, true]]);
  return async (recorded) => {
    const isSame =
      known.get(recorded) ??
      (isAbsolute(recorded) && (await realpath(recorded).catch(() => undefined)) === folder);
    known.set(recorded, isSame);
    return isSame;
  };
}
