/** Where a room's Markdown transcript lies. It is a copy for editors to show, and goes with its room. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../storage/atomic-write.ts';

export function transcriptFolder(home: string): string {
  return join(home, 'data', 'transcripts');
}

export function transcriptPath(home: string, roomId: string): string {
  return join(transcriptFolder(home), `${encodeURIComponent(roomId)}.md`);
}

export function writeTranscript(home: string, roomId: string, markdown: string): Promise<void> {
  return writeAtomically(transcriptPath(home, roomId), Buffer.from(markdown));
}

export function removeTranscript(home: string, roomId: string): Promise<void> {
  return rm(transcriptPath(home, roomId), { force: true });
}
