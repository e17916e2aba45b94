/** Git LFS: a snapshot holds the pointer of a file that has not changed since git last read it. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { statsAt } from './disk.ts';
import type { ObjectStore } from './object-store.ts';
import type { Repository } from './repository.ts';
import { type Entry, objectSizes, readBlob } from './trees.ts';

const MAX_POINTER_BYTES = 1024;

/** The SHA-256 of the content that a file points to, if it is a pointer. */
export async function pointerAt(place: Buffer | string): Promise<string | undefined> {
  const stats = await statsAt(place);
  return stats?.isFile() && stats.size < MAX_POINTER_BYTES ? targetOf(await readFile(place)) : undefined;
}

/** Whether the entry is a pointer to just what the file holds. */
export async function pointsTo(store: ObjectStore, entry: Entry, place: Buffer): Promise<boolean> {
  const [size = Infinity] = await objectSizes(store, [entry.id]);
  const target = size < MAX_POINTER_BYTES ? targetOf(await readBlob(store, entry.id)) : undefined;
  return target !== undefined && target === (await hashFile('sha256', place));
}

/** Puts the content in a pointer's place. False where Git LFS has no sound copy on this machine. */
export async function fetchLocally(repository: Repository, target: string, file: string): Promise<boolean> {
  const { commonFolder } = repository;
  const copy = path.join(commonFolder, 'lfs', 'objects', target.slice(0, 2), target.slice(2, 4), target);
  if (!(await statsAt(copy)) || (await hashFile('sha256', copy)) !== target) return false;
  await pipeline(createReadStream(copy), createWriteStream(file));
  return true;
}

export async function hashFile(algorithm: string, place: Buffer | string, header = ''): Promise<string> {
  const hash = createHash(algorithm).update(header);
  for await (const chunk of createReadStream(place)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

function targetOf(content: Buffer): string | undefined {
  const pointer = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n/;
  return pointer.exec(content.toString())?.[1];
}
