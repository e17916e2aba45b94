/** Makes a connection a window on its workspace folder, with the trust that Band has stored, and keeps that current. */
import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute, resolve, sep } from 'node:path';
import {
  errorMessage,
  getTrust,
  listTrust,
  openHost,
  openWorkspace,
  Refusal,
  setTrust,
  trustChanged,
  type FolderTrust,
} from '../../protocol/index.ts';
import type { Host } from '../../team/crew.ts';
import { realFolder } from '../../team/hosting.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import { transcriptFolder } from '../../team/transcript-file.ts';
import { trustedFoldersOf, type TrustedFolders } from '../../trust/trusted-folders.ts';
import type { Client } from '../client.ts';
import { pathOf, type Documents } from './documents.ts';

/** The windows, open or gone, whose trust is the stored one. */
const storedTrustWindows = new WeakSet<Host>();

export class WorkspaceWindow {
  private readonly store: TrustedFolders;
  private readonly inOrder = new Serial();
  private tellsOfTrust = false;
  private trustGained = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly team: Team,
    private readonly documents: Documents,
  ) {
    const store = trustedFoldersOf(team.services.paths.home);
    this.store = store;
    client.onClose(store.onChange(() => this.followTrust()));
    client.handle(listTrust, async () => ({ folders: await store.list() }));
    client.handle(getTrust, async ({ folder }) => store.get(await realFolder(folder)));
    client.handle(setTrust, async ({ folder, trusted }) => {
      // A folder that is gone can still be revoked.
      const isGone = !trusted && isAbsolute(folder) && !(await realpath(folder).catch(() => undefined));
      const trust = await store.set(isGone ? resolve(folder) : await realFolder(folder), trusted);
      if (!trusted) await this.stopWhatWasLeft();
      return trust;
    });
    client.handle(openWorkspace, async ({ folder }) => {
      this.tellsOfTrust = true;
      const window = await this.inOrder.run(async () => this.openOn(folder ?? (await this.folder())));
      return { ...(await store.get(window.folder)), hostId: window.id };
    });
  }

  /** False until it opens, and for a window that the client opened itself with `host/open`. */
  get usesStoredTrust(): boolean {
    return this.client.window !== undefined && storedTrustWindows.has(this.client.window);
  }

  /** Aborts when the window next becomes trusted, by whichever client's doing. */
  get untilTrusted(): AbortSignal {
    return this.trustGained.signal;
  }

  /** The real path of the window's folder, or of the one that it would open on. */
  async folder(): Promise<string> {
    if (this.client.window) return this.client.window.folder;
    const { workspaceFolders, rootUri, rootPath } = this.client.peer.lifecycle.greeting ?? {};
    const named = Array.isArray(workspaceFolders) ? workspaceFolders.map((folder) => folder?.uri) : [];
    const roots = [...named, rootUri].flatMap((uri) => pathOf(uri ?? '') ?? []);
    const transcripts = transcriptFolder(this.team.services.paths.home);
    const recent = this.documents.recentPaths.find((path) => dirname(path) !== transcripts);
    const folder =
      roots.find((root) => recent?.startsWith(resolve(root) + sep)) ??
      roots[0] ??
      (rootPath || (recent && dirname(recent)));
    if (typeof folder === 'string') return realFolder(folder);
    throw new Refusal(
      'wrong-folder',
      'The editor gave Band no folder to work in. Open a file of your project, and try again.',
    );
  }

  open(): Promise<Host> {
    return this.inOrder.run(async () => this.client.window ?? this.openOn(await this.folder()));
  }

  /** Whether an editor like this one went away from the folder, and its agents still wait for the next. */
  async hasInheritance(): Promise<boolean> {
    const left = this.team.hosting.allCrews().filter(({ host }) => isLeft(host));
    const folder = left.length > 0 && (await this.folder().catch(() => undefined));
    return left.some(({ host }) => host.folder === folder);
  }

  private async openOn(path: string): Promise<Host> {
    const { folder, trusted } = await this.store.get(await realFolder(path));
    // As an untrusted editor it would stop the agents that VS Code, with its own trust, has left running here.
    await this.client.call(openHost, { kind: trusted ? 'editor' : 'browser', folder, trusted });
    const { window } = this.client;
    if (!window) throw new Refusal('not-host', 'This window has closed.');
    storedTrustWindows.add(window);
    return window;
  }

  private async followTrust(): Promise<void> {
    const follow = async (): Promise<FolderTrust | undefined> => {
      const { window } = this.client;
      if (!window || !this.usesStoredTrust) return undefined;
      const trust = await this.store.get(window.folder);
      if (trust.trusted === window.trusted) return undefined;
      // Losing trust must also work for a folder that is gone, on which no window can be opened.
      if (!trust.trusted) await this.distrust(window);
      else await this.openOn(window.folder);
      return trust;
    };
    try {
      const trust = await this.inOrder.run(follow);
      if (trust?.trusted) {
        this.trustGained.abort();
        this.trustGained = new AbortController();
      }
      if (trust && this.tellsOfTrust) this.client.notify(trustChanged, trust);
    } catch (error) {
      this.team.services.log(`A window did not take on its folder's trust: ${errorMessage(error)}`);
    }
  }

  private async stopWhatWasLeft(): Promise<void> {
    for (const { host } of this.team.hosting.allCrews())
      if (isLeft(host) && !(await this.store.get(host.folder)).trusted) await this.distrust(host);
  }

  private async distrust(host: Host): Promise<void> {
    host.trusted = false;
    await this.team.hosting.stop('Its folder is no longer trusted.', (crew) => crew.host === host);
  }
}

function isLeft(host: Host): boolean {
  return !host.connected && storedTrustWindows.has(host);
}
