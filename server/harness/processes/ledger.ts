/** Starts tool processes and keeps a record of each on disk, so that none outlives its session or a killed server. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { endFamily } from './family.ts';
import { markerVariable, processTableFor, type ProcessIdentity, type ProcessTable } from './process-table.ts';

export interface OwnedProcess {
  /** All three streams are pipes. Read stdout and stderr, or the tool will block. */
  child: ChildProcessWithoutNullStreams;
  /** The value of `BAND_SESSION` in its environment. */
  marker: string;
  /** Never rejects. What the tool leaves behind when it exits is ended without being asked. */
  exited: Promise<ProcessExit>;
  /** Ends the tool and all that it started: SIGTERM first, then SIGKILL. Safe to call twice, and never rejects. */
  end(): Promise<void>;
}

export interface ProcessExit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why the process could not be started. */
  error?: Error;
}

const Identity = z.object({ pid: z.int().positive(), startTime: z.string() });
const ProcessRecord = z.object({
  version: z.literal(1),
  marker: z.uuid(),
  tool: Identity.optional(),
  owner: Identity.optional(),
});
type ProcessRecord = z.infer<typeof ProcessRecord>;

export class ProcessLedger {
  private readonly ownMarkers = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly table: ProcessTable = processTableFor(process.platform),
  ) {}

  spawn(
    executable: string,
    args: readonly string[],
    options: { cwd?: string; env: Record<string, string | undefined>; shell?: boolean },
  ): OwnedProcess {
    const marker = randomUUID();
    // Written first: the marker alone finds the tool if this server is killed before it knows the pid.
    const record: ProcessRecord = { version: 1, marker, owner: this.identifyNow(process.pid) };
    this.write(record);
    this.ownMarkers.add(marker);

    const child = spawn(executable, args, {
      cwd: options.cwd,
      shell: options.shell,
      env: { ...options.env, [markerVariable]: marker },
      // On Windows this would open a console window and make no group.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    // A write to a tool that has just died fails; `exited` is what reports that.
    child.stdin.on('error', () => undefined);
    const exited = new Promise<ProcessExit>((resolve) => {
      child.on('exit', (code, signal) => resolve({ code, signal }));
      child.on('error', (error) => {
        if (child.pid === undefined) resolve({ code: null, signal: null, error });
      });
    });
    // Should this fail, the first record still holds the marker.
    const recorded = this.recordTool(record, child).catch(() => undefined);

    let ending: Promise<void> | undefined;
    const end = (): Promise<void> => (ending ??= recorded.then(() => this.endOwned(record, child, exited)));
    void exited.then(end);
    return { child, marker, exited, end };
  }

  /** Keeps its records in the same place, and knows only the processes that it starts itself. */
  forOneSession(): ProcessLedger {
    return new ProcessLedger(this.folder, this.table);
  }

  /** Whether a command has left something running. Such a process has lost its parent, unlike the tool's own helpers. */
  async hasBackgroundWork(): Promise<boolean> {
    const family = (await this.table.list()).filter(({ marker }) => marker && this.ownMarkers.has(marker));
    const parents = new Set([process.pid, ...family.map(({ pid }) => pid)]);
    return family.some(({ parent }) => parent === undefined || !parents.has(parent));
  }

  /** Ends what an earlier server left. The processes of a server that still runs are left alone. */
  async sweep(): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    const read = await Promise.all(
      names.filter((name) => name.endsWith('.json')).map((name) => this.read(name)),
    );
    const records = read.flatMap((record) => (record && !this.ownMarkers.has(record.marker) ? record : []));
    if (records.length === 0) return;

    const running = await this.table.list();
    const left = records.filter(
      ({ owner }) => !running.some((each) => each.pid === owner?.pid && each.startTime === owner.startTime),
    );
    await Promise.all(left.map((record) => this.endRecorded(record)));
  }

  private async recordTool(record: ProcessRecord, child: ChildProcessWithoutNullStreams): Promise<void> {
    if (child.pid === undefined) return;
    if (this.table.startTimeOf) {
      record.tool = this.identifyNow(child.pid);
    } else {
      const running = await this.table.list();
      const identify = (pid: number | undefined): ProcessIdentity | undefined =>
        Identity.safeParse(running.find((each) => each.pid === pid)).data;
      record.owner = identify(process.pid);
      // Once it has exited, the listing may show a stranger under its pid.
      if (child.exitCode === null && child.signalCode === null) record.tool = identify(child.pid);
    }
    this.write(record);
  }

  private async endOwned(
    record: ProcessRecord,
    child: ChildProcessWithoutNullStreams,
    exited: Promise<ProcessExit>,
  ): Promise<void> {
    // If the table cannot be read, the record stays for the next sweep and the tool itself is still ended.
    await this.endRecorded(record, child.pid).catch(() => undefined);
    child.kill('SIGKILL');
    await exited;
    this.ownMarkers.delete(record.marker);
  }

  private async endRecorded({ marker, tool }: ProcessRecord, leader?: number): Promise<void> {
    if (await endFamily(this.table, { marker, root: tool, leader }))
      await rm(this.fileOf(marker), { force: true });
  }

  private identifyNow(pid: number): ProcessIdentity | undefined {
    const startTime = this.table.startTimeOf?.(pid);
    return startTime ? { pid, startTime } : undefined;
  }

  private write(record: ProcessRecord): void {
    const file = this.fileOf(record.marker);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.new`, JSON.stringify(record), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  }

  /** A record that is damaged, or of a later version, is no ground for ending anything. */
  private async read(name: string): Promise<ProcessRecord | undefined> {
    try {
      return ProcessRecord.parse(JSON.parse(await readFile(path.join(this.folder, name), 'utf8')));
    } catch {
      return undefined;
    }
  }

  private fileOf(marker: string): string {
    return path.join(this.folder, `${marker}.json`);
  }
}
