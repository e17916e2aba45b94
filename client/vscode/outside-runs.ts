/** The window's own copy of its workspace's status, which Claude Code's hooks report. */
import { type FSWatcher, watch } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import * as vscode from 'vscode';
import { RUN_REPORTS_PATH } from '../../server/protocol/hook-paths.ts';
import * as protocol from '../../server/protocol/index.ts';
import { bandHome } from '../sdk/index.ts';
import type { ServerConnection } from './connection.ts';
import { currentProject } from './project.ts';

export class OutsideRuns implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  here: protocol.OutsideRun[] = [];
  private readonly reports = join(bandHome(), RUN_REPORTS_PATH);
  private watcher: FSWatcher | undefined;
  private readonly lifetime: vscode.Disposable;

  constructor(private readonly connection: ServerConnection) {
    this.lifetime = vscode.Disposable.from(
      this.changes,
      connection.on(protocol.workspaceStatusChanged, (status) => this.show(status)),
      connection.onDidChangeLink((link) => {
        this.here = [];
        this.changes.fire();
        if (link.state !== 'connected') return;
        this.watcher?.close();
        connection.request(protocol.getWorkspaceStatus, { folder: link.folder }).then(
          (status) => this.show(status),
          // An older server knows no outside runs, which leaves nothing to show.
          () => undefined,
        );
      }),
    );
    this.awaitFirstRun();
  }

  dispose(): void {
    this.watcher?.close();
    this.lifetime.dispose();
  }

  private show({ folder, runs }: protocol.WorkspaceStatus): void {
    const { link } = this.connection;
    if (link.state !== 'connected' || link.folder !== folder) return;
    this.here = runs;
    this.changes.fire();
  }

  /** A window connects only once Band is wanted in it. Whoever installed the hooks wants it when a run reports. */
  private awaitFirstRun(): void {
    const check = (name: string | null): void => void this.connectIfHere(name).catch(() => undefined);
    try {
      this.watcher = watch(this.reports, { persistent: false }, (_, name) => check(name)).on(
        'error',
        () => {},
      );
    } catch {
      // No server has run on this machine, so no hook is installed.
      return;
    }
    readdir(this.reports).then(
      (names) => names.forEach(check),
      () => undefined,
    );
  }

  private async connectIfHere(name: string | null): Promise<void> {
    const { folder, obstacle } = currentProject();
    if (obstacle || !name?.endsWith('.json')) return;
    const { cwd } = JSON.parse(await readFile(join(this.reports, name), 'utf8')) as { cwd: string };
    const [inner, outer] = await Promise.all([realpath(cwd), realpath(folder)]);
    const isHere = join(inner, sep).startsWith(join(outer, sep));
    if (isHere && !this.connection.inUse) await this.connection.connect();
  }
}
