/**
 * The front door to the conversations that the coding tools keep. It reads their stores and starts none of them:
 * loading a session in its tool would run hooks, plugins and MCP servers, and can change the session's time.
 */
import { homedir } from 'node:os';
import type { PastMessage, PastSession } from '../../protocol/past-session.ts';
import { errorMessage } from '../../protocol/refusal.ts';
import { harnessTitles, type Harness } from '../../protocol/vocabulary.ts';
import { oneLine } from '../../protocol/wording.ts';
import type { Environment } from '../coding-agent.ts';
import { homeFolder } from '../finding/search-path.ts';
import type { Search, Store, StoredSession } from './store.ts';
import { Transcript, type Presentation, type Prompt } from './transcript.ts';

export type { Presentation } from './transcript.ts';

const SUMMARY_CHARACTERS = 120;
const FIRST_PROMPT_CHARACTERS = 500;
const LISTING_LIMIT_MS = 10_000;
/** Long enough for a client to ask for the next page. */
const KEPT_MS = 30_000;

const stores: Record<Harness, () => Promise<Store>> = {
  'claude-code': async () => (await import('./claude-code.ts')).claudeCodeSessions,
  codex: async () => (await import('./codex.ts')).codexSessions,
  copilot: async () => (await import('./copilot.ts')).copilotSessions,
  omp: async () => (await import('./omp.ts')).ompSessions,
  opencode: async () => (await import('./opencode.ts')).openCodeSessions,
};

export interface HistoryPlace {
  /** A real path. */
  folder: string;
  /** The client's, which says where each tool keeps its files. */
  environment: Environment;
}

export interface FoundSession extends Omit<PastSession, 'roomId'> {
  revision: string;
}

export interface Listing {
  sessions: FoundSession[];
  problems: { harness: Harness; message: string }[];
}

export interface Conversation {
  messages: PastMessage[];
  unreadable: number;
}

export class History {
  private readonly openings = new Map<string, { revision: string; prompt: Prompt | undefined }>();
  private lastRead: { key: string; conversation: Conversation; expiry: NodeJS.Timeout } | undefined;

  constructor(
    private readonly presentation: Presentation,
    private readonly listingLimitMs = LISTING_LIMIT_MS,
  ) {}

  /** Newest first, without sessions that never had a prompt. Never rejects. */
  async list(place: HistoryPlace, harnesses: readonly Harness[]): Promise<Listing> {
    const listings = await Promise.all(harnesses.map((harness) => this.listInTime(place, harness)));
    return {
      sessions: listings
        .flatMap(({ sessions }) => sessions)
        .sort((a, b) => b.updatedAt - a.updatedAt || a.id.localeCompare(b.id)),
      problems: listings.flatMap(({ problems }) => problems),
    };
  }

  /** Undefined when the session has gone since it was listed. */
  async read(
    place: HistoryPlace,
    { harness, id, revision }: FoundSession,
  ): Promise<Conversation | undefined> {
    const key = `${harness} ${id} ${revision}`;
    if (this.lastRead?.key === key) {
      this.lastRead.expiry.refresh();
      return this.lastRead.conversation;
    }
    const store = await stores[harness]();
    for await (const stored of store(searchAt(place, () => undefined))) {
      if (stored.id !== id) continue;
      const transcript = new Transcript(place.folder, this.presentation, 'all');
      await stored.read(transcript);
      const conversation = { messages: transcript.messages(), unreadable: transcript.unreadable };
      clearTimeout(this.lastRead?.expiry);
      const expiry = setTimeout(() => (this.lastRead = undefined), KEPT_MS).unref();
      this.lastRead = { key, conversation, expiry };
      return conversation;
    }
    return undefined;
  }

  /** A store that is too slow gives what it has. It reads on, so that the next listing finds its work done. */
  private listInTime(place: HistoryPlace, harness: Harness): Promise<Listing> {
    const sessions: FoundSession[] = [];
    const warnings: string[] = [];
    const search = searchAt(place, (message) => warnings.push(message));
    return new Promise((resolve) => {
      const finish = (warning?: string): void => {
        clearTimeout(timer);
        const [first, ...more] = warning ? [warning, ...warnings] : warnings;
        const message = `${harnessTitles[harness]}: ${first}${more.length > 0 ? ` (and ${more.length} more)` : ''}`;
        resolve({ sessions: [...sessions], problems: first ? [{ harness, message }] : [] });
      };
      const timer = setTimeout(
        () => finish('Its sessions are slow to read, so some may be missing. Try again.'),
        this.listingLimitMs,
      );
      this.gather(harness, search, sessions).then(
        () => finish(),
        (error: unknown) => finish(`Its sessions could not be read: ${errorMessage(error)}`),
      );
    });
  }

  private async gather(harness: Harness, search: Search, sessions: FoundSession[]): Promise<void> {
    const store = await stores[harness]();
    for await (const stored of store(search)) {
      const opening = await this.openingOf(harness, stored, search);
      if (!opening) continue;
      const { id, name, title, branch = null, updatedAt, revision } = stored;
      // A tool makes its title from the whole prompt, and in a room that begins with Band's own words.
      const ownTitle = opening.from === null ? title : undefined;
      const summary = oneLine(name?.trim() || ownTitle?.trim() || opening.text, SUMMARY_CHARACTERS);
      sessions.push({ harness, id, summary, firstPrompt: opening.text, branch, updatedAt, revision });
    }
  }

  private async openingOf(
    harness: Harness,
    stored: StoredSession,
    search: Search,
  ): Promise<Prompt | undefined> {
    const key = `${harness} ${stored.id}`;
    const known = this.openings.get(key);
    if (known?.revision === stored.revision) return known.prompt;
    const transcript = new Transcript(search.folder, this.presentation, 'first-prompt');
    try {
      await stored.read(transcript);
    } catch (error) {
      search.warn(`Session ${stored.id} is left out: ${errorMessage(error)}`);
      return undefined;
    }
    const first = transcript.firstPrompt;
    if (!first && transcript.unreadable > 0) {
      search.warn(`Session ${stored.id} is left out: it is damaged, and no prompt can be read in it.`);
      return undefined;
    }
    const prompt = first && { ...first, text: oneLine(first.text, FIRST_PROMPT_CHARACTERS) };
    this.openings.set(key, { revision: stored.revision, prompt });
    return prompt;
  }
}

function searchAt(place: HistoryPlace, warn: Search['warn']): Search {
  const home = homeFolder({ environment: place.environment, platform: process.platform }) || homedir();
  return { ...place, home, warn };
}
