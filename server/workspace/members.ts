/**
 * The files that belong in a snapshot: the tracked ones, and the new ones that are not ignored.
 * An index is sorted by name, so the tracked ones are searched as they come. A map of 50,000 takes longer than git.
 */
import { type Name, isAtOrBelow, nameOf, splitRecords } from './names.ts';
import type { ObjectStore } from './object-store.ts';

export class Members {
  private readonly tracked: Name[] = [];
  /** For each tracked name, `tag mode id stage<tab>name`. */
  private readonly lines: string[] = [];
  private readonly untracked = new Set<Name>();

  static async list({ repository, repositoryGit }: ObjectStore): Promise<Members> {
    const { folder, prefix, excluded } = repository;
    const words = ['ls-files', '-z', '-t', '--full-name', '--stage', '--others', '--exclude-standard'];
    const leftOut = excluded.map((each) => nameOf(prefix + each));
    return new Members(await repositoryGit.listing(folder, words), leftOut);
  }

  constructor(listing: string, leftOut: Name[]) {
    for (const line of splitRecords(listing)) {
      const isNew = line.startsWith('?');
      // A nested repository is listed with a closing slash.
      const name = isNew ? line.slice(2).replace(/\/$/, '') : line.slice(line.indexOf('\t') + 1);
      if (leftOut.some((each) => isAtOrBelow(name, each))) continue;
      if (isNew) this.untracked.add(name);
      // A file in conflict has a line for each side.
      else if (name === this.tracked.at(-1)) this.lines[this.lines.length - 1] = line;
      else {
        this.tracked.push(name);
        this.lines.push(line);
      }
    }
  }

  get isEmpty(): boolean {
    return this.tracked.length + this.untracked.size === 0;
  }

  /** `tag mode id stage`, or `?` for a new file. Undefined for one that is no member. */
  stateOf(name: Name): string | undefined {
    let [low, high] = [0, this.tracked.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.tracked[middle] ?? '') < name) low = middle + 1;
      else high = middle;
    }
    if (this.tracked[low] === name) return this.lines[low]?.slice(0, -name.length - 1);
    return this.untracked.has(name) ? '?' : undefined;
  }

  /** `known` is another index's names, in order. `fresh` members are not among them, and `gone` are only there. */
  compare(known: Name[]): { fresh: Set<Name>; gone: Name[] } {
    const fresh = new Set([...this.untracked].filter((name) => this.stateOf(name) === '?'));
    const others: Name[] = [];
    let next = 0;
    for (const name of this.tracked) {
      let other = known[next];
      for (; other !== name && other !== undefined && other < name; other = known[++next]) others.push(other);
      if (other === name) next++;
      else fresh.add(name);
    }
    return { fresh, gone: [...others, ...known.slice(next)].filter((name) => !fresh.delete(name)) };
  }
}
