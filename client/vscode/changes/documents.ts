/**
 * The read-only sides of changed files. An address holds all that is needed to read its side again after a reload,
 * and a digest of the text, so that a scope which has moved on never shows other text under the same comments.
 */
import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import * as protocol from '../../../server/protocol/index.ts';
import type { ServerConnection } from '../connection.ts';
import { hostedFolder } from '../hosted-folder.ts';

/** The manifest activates on it, since VS Code gives up on a restored tab whose provider is not there yet. */
const SCHEME = 'band-change';
const MOVED_ON = 'This file has changed since it was shown here. Open the changes again.';
const OMITTED = { binary: 'A binary file', 'too-large': 'A file that is too large to show' };

/** `path` is the file's in the list of changes, which for a renamed file is the later one. */
export const SideAddress = z.object({
  roomId: z.string(),
  scope: protocol.ChangeScope,
  path: z.string(),
  side: z.enum(['before', 'after']),
  digest: z.string(),
  /** False where the document holds a note, or nothing, in place of the file. */
  isText: z.boolean(),
});
export type SideAddress = z.infer<typeof SideAddress>;

export type Scoped = Pick<SideAddress, 'roomId' | 'scope'>;

export interface FileDocuments {
  file: protocol.ChangedFile;
  before: vscode.Uri;
  after: vscode.Uri;
}

/** Each read runs git on the server. */
const READS_AT_ONCE = 6;

export class ChangeDocuments implements vscode.Disposable {
  /** The texts that were prepared last, by address, so that the editor need not ask for them again. */
  private prepared = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.prepared.get(uri.query) ?? this.readAgain(uri),
  });

  constructor(private readonly connection: ServerConnection) {}

  async prepare(scoped: Scoped, files: protocol.ChangedFile[]): Promise<FileDocuments[]> {
    const texts = new Map<string, string>();
    const prepareFile = async (file: protocol.ChangedFile): Promise<FileDocuments> => {
      const { path, from = path } = file;
      const sides = await this.connection.request(protocol.readChangedFile, { ...scoped, path });
      const document = (side: SideAddress['side'], name: string): vscode.Uri => {
        const text = shownText(sides, side);
        const address: SideAddress = { ...scoped, path, side, digest: digestOf(text), isText: !!sides[side] };
        const query = JSON.stringify(address);
        texts.set(query, text);
        // The path gives the document its name and language.
        return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
      };
      return { file, before: document('before', from), after: document('after', path) };
    };
    const documents: FileDocuments[] = [];
    for (let first = 0; first < files.length; first += READS_AT_ONCE)
      documents.push(...(await Promise.all(files.slice(first, first + READS_AT_ONCE).map(prepareFile))));
    this.prepared = texts;
    return documents;
  }

  dispose(): void {
    this.provider.dispose();
  }

  private async readAgain(uri: vscode.Uri): Promise<string> {
    const address = addressOf(uri);
    if (!address) throw new Error(MOVED_ON);
    const { roomId, scope, path, side, digest } = address;
    await hostedFolder(this.connection);
    const text = shownText(
      await this.connection.request(protocol.readChangedFile, { roomId, scope, path }),
      side,
    );
    // Thrown, so that the editor keeps no document with other text at this address.
    if (digestOf(text) !== digest) throw new Error(MOVED_ON);
    return text;
  }
}

export function addressOf({ scheme, query }: vscode.Uri): SideAddress | undefined {
  try {
    return scheme === SCHEME ? SideAddress.parse(JSON.parse(query)) : undefined;
  } catch {
    return undefined;
  }
}

/** The two notes differ, or the editor would fold them away as unchanged. */
function shownText(sides: protocol.FileSides, side: SideAddress['side']): string {
  if (!sides.omitted) return sides[side] ?? '';
  return `(${OMITTED[sides.omitted]}, ${side} the change.)`;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}
