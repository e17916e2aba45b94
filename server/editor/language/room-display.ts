/** Brings a room on screen: as a transcript, or by telling a plugin that shows rooms itself. */
import { pathToFileURL } from 'node:url';
import { showRoom } from '../../protocol/index.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import type { Documents } from './documents.ts';
import type { Screen } from './screen.ts';
import type { Transcripts } from './transcripts.ts';

/** How long an editor that has the transcript open gets to load it again. Neovim can pause for 3 s after a menu. */
const RELOAD_MS = 6000;

interface DisplayParts {
  client: Client;
  team: Team;
  screen: Screen;
  documents: Documents;
  transcripts: Transcripts;
  isPlugin: boolean;
}

export class RoomDisplay {
  /** False once the editor has let its time pass. Helix never loads a file again by itself. */
  private reloads: boolean;

  constructor(private readonly parts: DisplayParts) {
    this.reloads = parts.client.peer.lifecycle.greeting?.clientInfo?.name !== 'helix';
  }

  /** Returns the transcript's URI. Without `takeFocus`, editors open it beside the code. */
  async show(roomId: string, { takeFocus }: { takeFocus: boolean }): Promise<string | undefined> {
    const { client, screen, documents, transcripts, isPlugin } = this.parts;
    if (isPlugin) {
      client.notify(showRoom, { roomId });
      return undefined;
    }
    const { path, markdown, line } = await transcripts.keep(roomId, screen.closed);
    const isStale = await documents.isStale(path, (text) => text === markdown, AbortSignal.abort());
    // Not awaited: an editor that waits for a command's answer may answer nothing meanwhile.
    void screen.showFile(path, { line: isStale ? 0 : line, takeFocus }).then((shown) => {
      if (!shown) screen.say(`Follow the room in ${path}`);
      else if (isStale) screen.say('Reload the transcript to see what is new.');
    });
    return pathToFileURL(path).href;
  }

  /** For an approval that is more than a line. Returns a sentence on where to read it. */
  async showToRead({ id, roomId }: { id: string; roomId: string }): Promise<string> {
    const { team, screen, documents, transcripts } = this.parts;
    const { path, line } = await transcripts.keep(roomId, screen.closed);
    const patience = AbortSignal.timeout(this.reloads ? RELOAD_MS : 0);
    const isCurrent = (text: string): boolean =>
      text.includes(id) || !team.services.approvals.waiting(roomId).some((one) => one.id === id);
    if (await documents.isStale(path, isCurrent, patience)) {
      this.reloads = false;
      return 'Reload the transcript to read it all. ';
    }
    const shown = await screen.showFile(path, { line, takeFocus: false });
    return `Read it all in ${shown ? 'the transcript' : path}. `;
  }
}
