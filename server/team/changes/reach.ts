/** Which files a turn's tool calls can have written. */
import { relative, resolve } from 'node:path';
import type { AgentEvent } from '../../harness/coding-agent.ts';
import type { ChangedFile } from '../../protocol/index.ts';
import { followLinks } from '../../workspace/repository.ts';
import { pathsOf } from './checkpoint.ts';

const MOST_COMMAS = 2;
/** Each tool has its own idea of where such a path leads. */
const EXPANDED_PATH = /(?:^|, )[~@]|:\/\//;

export class Reach {
  /** Set by a command, or by a tool of unknown effect. */
  isUnbounded = false;
  private readonly named = new Set<string>();

  constructor(private readonly folder: string) {}

  get mayHaveWritten(): boolean {
    return this.isUnbounded || this.named.size > 0;
  }

  async observe(event: AgentEvent): Promise<void> {
    if (event.type !== 'tool-use') return;
    const { kind, name, summary } = event;
    // An edit whose files are not known has its name for a summary.
    const isVague = kind === 'edit' && (summary === name || EXPANDED_PATH.test(summary));
    if (kind === 'command' || kind === 'other' || isVague) this.isUnbounded = true;
    else if (kind === 'edit') await Promise.all(pathsIn(summary).map((path) => this.name(path)));
  }

  names(file: ChangedFile): boolean {
    return pathsOf(file).some((path) => this.named.has(fold(path)));
  }

  /** An edit that moves a file names only the old path, and git sees no rename if it changed much too. */
  among(files: ChangedFile[]): ChangedFile[] {
    if (this.isUnbounded) return files;
    const mayHaveMoved = files.some((file) => file.change === 'deleted' && this.names(file));
    return files.filter((file) => this.names(file) || (mayHaveMoved && file.change === 'added'));
  }

  private async name(given: string): Promise<void> {
    const path = resolve(this.folder, given);
    this.named.add(fold(relative(this.folder, path)));
    this.named.add(fold(relative(this.folder, await followLinks(path))));
  }
}

/** A summary joins paths with a comma, which a name can hold too. */
function pathsIn(summary: string): string[] {
  const parts = summary.split(', ');
  const runsFrom = (start: number): string[] =>
    parts.slice(start, start + MOST_COMMAS + 1).map((_, last, rest) => rest.slice(0, last + 1).join(', '));
  return [summary, ...parts.flatMap((_, start) => runsFrom(start))];
}

/** A summary has its white space collapsed, and a file system may ignore case and composition. */
function fold(path: string): string {
  return path.normalize('NFC').toLowerCase().replaceAll('\\', '/').replace(/\s+/g, ' ').trim();
}
