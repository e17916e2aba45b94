/** The parts of LSP's own messages that Band reads, declared so that they are checked like any other. */
import type { CodeAction, Command } from 'vscode-languageserver';
import * as z from 'zod';
import { defineNotification, defineRequest } from '../../protocol/index.ts';

const Position = z.object({ line: z.number().int().min(0), character: z.number().int().min(0) });
export const Range = z.object({ start: Position, end: Position });
export type Range = z.infer<typeof Range>;

const Document = z.object({ uri: z.string() });

export const didOpen = defineNotification(
  'textDocument/didOpen',
  z.object({ textDocument: Document.extend({ languageId: z.string().nullish(), text: z.string() }) }),
);

export const didChange = defineNotification(
  'textDocument/didChange',
  z.object({
    textDocument: Document,
    contentChanges: z.array(z.object({ range: Range.nullish(), text: z.string() })),
  }),
);

export const didClose = defineNotification('textDocument/didClose', z.object({ textDocument: Document }));

const Diagnostic = z.looseObject({
  range: Range,
  message: z.union([z.string(), z.object({ value: z.string() })]),
  severity: z.number().nullish(),
  source: z.string().nullish(),
});
export type Diagnostic = z.infer<typeof Diagnostic>;

export const codeAction = defineRequest(
  'textDocument/codeAction',
  z.object({
    textDocument: Document,
    range: Range,
    context: z
      .object({ diagnostics: z.array(Diagnostic).nullish(), only: z.array(z.string()).nullish() })
      .nullish(),
  }),
  z.custom<(CodeAction | Command)[]>(),
);

export const executeCommand = defineRequest(
  'workspace/executeCommand',
  z.object({ command: z.string(), arguments: z.unknown().optional() }),
  z.unknown(),
);

export const cancelProgress = defineNotification(
  'window/workDoneProgress/cancel',
  z.object({ token: z.union([z.string(), z.number()]) }),
);
