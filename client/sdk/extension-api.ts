/** The type of what Band's VS Code extension exports. */
import type { Excerpt } from '../../server/protocol/excerpt.ts';
import type { Project } from './project.ts';

/** `Editor` is `vscode.TextEditor`, which this package does not depend on. */
export type ExtensionApi<Editor = unknown> = typeof import('./index.ts') & {
  /** The window's folder, with the window's trust. Closing it leaves the agents running. */
  openWindowProject(): Promise<Project>;
  /** The editor's selections, or else its current line, with their problems. */
  editorContext(editor: Editor): Excerpt[];
};
