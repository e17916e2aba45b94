/** Keeps the head and the tail of a command's output, however much it prints, as plain text. */
import { stripVTControlCharacters } from 'node:util';
import { visible } from '../../roles/memory/extract.ts';
import { count } from '../../protocol/index.ts';

const HEAD_BYTES = 8 * 1024;
/** Test runners end with what failed. */
const TAIL_BYTES = 24 * 1024;

export class CommandOutput {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private totalBytes = 0;

  add(chunk: Buffer): void {
    const room = HEAD_BYTES - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-TAIL_BYTES);
    this.totalBytes += chunk.length;
  }

  text(): string {
    const leftOut = this.totalBytes - this.head.length - this.tail.length;
    if (leftOut === 0) return plain(Buffer.concat([this.head, this.tail]));
    // A cut inside a character leaves replacement marks at the cut.
    const head = plain(this.head).replace(/\uFFFD+$/, '');
    const tail = plain(this.tail).replace(/^\uFFFD+/, '');
    return `${head}\n… ${count(leftOut)} bytes left out …\n${tail}`;
  }
}

/** Of a line that was drawn over and over, as a progress bar is, the last drawing stays. */
function plain(bytes: Buffer): string {
  return stripVTControlCharacters(bytes.toString())
    .split('\n')
    .map((line) => visible(line.split('\r').findLast(Boolean) ?? ''))
    .join('\n')
    .trimEnd();
}
