/** Brings a room on screen: as a transcript, or by telling a plugin that shows rooms itself. */
import { pathToFileURL } from 'node:url';
import { showRoom } from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import type { Screen } from './screen.ts';
import type { Transcripts } from './transcripts.ts';

export class RoomDisplay {
  constructor(
    private readonly client: Client,
    private readonly screen: Screen,
    private readonly transcripts: Transcripts,
    private readonly isPlugin: boolean,
  ) {}

  /** Returns the transcript's URI. Without `takeFocus`, editors open it beside the code. */
  async show(roomId: string, { takeFocus }: { takeFocus: boolean }): Promise<string | undefined> {
    if (this.isPlugin) return void this.client.notify(showRoom, { roomId });
    const { path, line } = await this.transcripts.keep(roomId, this.screen.closed);
    // Not awaited: an editor that waits for a command's answer may answer nothing meanwhile.
    void this.screen.showFile(path, { line, takeFocus }).then((shown) => {
      if (!shown) this.screen.say(`Follow the room in ${path}`);
    });
    return pathToFileURL(path).href;
  }

  /** For an approval that is more than a line. Returns a sentence on where to read it. */
  async showToRead(roomId: string): Promise<string> {
    const { path, line } = await this.transcripts.keep(roomId, this.screen.closed);
    const shown = await this.screen.showFile(path, { line, takeFocus: false });
    return `Read it all in ${shown ? "the room's transcript" : path}. `;
  }
}
