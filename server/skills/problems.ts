/** Collects what is wrong with a role source, and what was mended in it. */
import { errorMessage } from '../protocol/refusal.ts';
import type { RoleProblem } from '../protocol/role-source.ts';

/** Ends the reading of one file or folder. Without a `path`, it is about the one being read. */
export class Flaw extends Error {
  constructor(
    reason: string,
    readonly place: { path?: string; line?: number } = {},
  ) {
    super(reason);
  }
}

/** Takes remarks on one file. */
export interface Remarks {
  /** The file breaks a rule, but has one clear meaning. In strict mode that is an error. */
  mend(fault: string, remedy: string, line?: number): void;
  /** The file breaks no rule. */
  warn(reason: string, line?: number): void;
}

const SYSTEM_REASONS: Record<string, string> = {
  ENOENT: 'It does not exist. Put it back, or choose another.',
  ENOTDIR: 'It is not a folder. Choose a folder.',
  EACCES: 'Band is not allowed to read it. Change its permissions.',
  EPERM: 'Band is not allowed to read it. Change its permissions.',
  ELOOP: 'It is a symbolic link that Band cannot follow. Put the real file there.',
};

export class Problems {
  readonly list: RoleProblem[] = [];

  constructor(readonly isStrict = false) {}

  error(path: string, reason: string, line?: number): void {
    this.list.push({ level: 'error', path, line: line ?? null, reason });
  }

  about(path: string): Remarks {
    const warn = (reason: string, line?: number): void =>
      void this.list.push({ level: 'warning', path, line: line ?? null, reason });
    return {
      warn,
      mend: (fault, remedy, line) =>
        this.isStrict ? this.error(path, fault, line) : warn(`${fault} ${remedy}`, line),
    };
  }

  /** Undefined when the work failed or noted an error. */
  async attempt<Result>(path: string, work: () => Promise<Result> | Result): Promise<Result | undefined> {
    const before = this.list.length;
    try {
      const result = await work();
      return this.list.slice(before).some(({ level }) => level === 'error') ? undefined : result;
    } catch (error) {
      if (error instanceof Flaw) {
        this.error(error.place.path ?? path, error.message, error.place.line);
        return undefined;
      }
      const { code, path: failedAt } = error as NodeJS.ErrnoException;
      if (code === undefined) throw error;
      this.error(failedAt ?? path, SYSTEM_REASONS[code] ?? `It cannot be read: ${errorMessage(error)}`);
      return undefined;
    }
  }
}
