/** What Band offers an editor as a language server. */
import { TextDocumentSyncKind, type InitializeParams, type ServerCapabilities } from 'vscode-languageserver';

export const COMMANDS = [
  'band.ask',
  'band.openRoom',
  'band.start',
  'band.stop',
  'band.approve',
  'band.deny',
  'band.trust',
  'band.undo',
  'band.accept',
  'band.budget',
] as const;
export type CommandName = (typeof COMMANDS)[number];

/** None is a `quickfix` or a `source` action, which editors run unasked, as on save. */
export const ACTION_KINDS = { ask: 'band.ask', approval: 'band.approval' } as const;

export function languageCapabilities(params: Partial<InitializeParams>): ServerCapabilities {
  return {
    // The one encoding that every client must have.
    positionEncoding: 'utf-16',
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
    executeCommandProvider: { commands: [...COMMANDS] },
    codeActionProvider: takesActionLiterals(params) ? { codeActionKinds: Object.values(ACTION_KINDS) } : true,
  };
}

export function takesActionLiterals({ capabilities }: Partial<InitializeParams>): boolean {
  return Boolean(capabilities?.textDocument?.codeAction?.codeActionLiteralSupport);
}
