/** The text of an editor's open documents, saved or not. Positions count UTF-16 units. */
import { EventEmitter, once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { Position } from 'vscode-languageserver';
import { limits } from '../../protocol/index.ts';
import type { Range } from './standard-messages.ts';

export interface TextDocument {
  text: string;
  language?: string;
}

export class Documents {
  /** In the order that they were last opened or changed. */
  private readonly opened = new Map<string, TextDocument>();
  private readonly events = new EventEmitter().setMaxListeners(0);

  /** The files among them, the one last touched first. */
  get recentPaths(): string[] {
    return [...this.opened.keys()].flatMap((uri) => pathOf(uri) ?? []).reverse();
  }

  open(uri: string, document: TextDocument): void {
    this.opened.delete(uri);
    this.opened.set(uri, document);
    this.events.emit('changed');
  }

  change(uri: string, changes: { range?: Range | null; text: string }[]): void {
    const document = this.opened.get(uri);
    if (!document) return;
    let { text } = document;
    for (const { range, text: typed } of changes) {
      const [start, end] = range ? offsetsOf(text, range) : [0, text.length];
      text = text.slice(0, start) + typed + text.slice(end);
    }
    this.open(uri, { ...document, text });
  }

  close(uri: string): void {
    this.opened.delete(uri);
  }

  /** Whether the editor has this file open with other text, even after it has had until `signal` to load it again. */
  async isStale(path: string, isCurrent: (text: string) => boolean, signal: AbortSignal): Promise<boolean> {
    const isStale = (): boolean =>
      [...this.opened].some(([uri, { text }]) => pathOf(uri) === path && !isCurrent(text));
    while (isStale() && !signal.aborted)
      await once(this.events, 'changed', { signal }).catch(() => undefined);
    return isStale();
  }

  /** One that the editor has not opened is what the disk holds, as LSP says. */
  async read(uri: string): Promise<TextDocument | undefined> {
    const [document, path] = [this.opened.get(uri), pathOf(uri)];
    if (document || !path) return document;
    const found = await stat(path).catch(() => undefined);
    if (!found?.isFile() || found.size > limits.frameBytes) return undefined;
    const bytes = await readFile(path).catch(() => undefined);
    return bytes && { text: new TextDecoder().decode(bytes) };
  }
}

/** Undefined for anything but a local file. */
export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** In order, even for a range that was selected backwards. */
export function offsetsOf(text: string, { start, end }: Range): [number, number] {
  const [one, other] = [offsetAt(text, start), offsetAt(text, end)];
  return one <= other ? [one, other] : [other, one];
}

/** Counts from 0. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).match(/\r\n?|\n/g)?.length ?? 0;
}

/** A position beyond the end of its line, or of the text, stands for that end. */
function offsetAt(text: string, { line, character }: Position): number {
  const lineBreak = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) if (!lineBreak.test(text)) return text.length;
  const start = lineBreak.lastIndex;
  return Math.min(start + character, lineBreak.exec(text)?.index ?? text.length);
}
