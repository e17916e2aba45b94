/** The command that adds the editor's selection, with its problems, to the draft in the sidebar. */
import * as vscode from 'vscode';
import { count, limits } from '../../server/protocol/index.ts';
import { type Excerpt, excerptMarkdown } from '../../server/protocol/excerpt.ts';
import type { Sidebar } from './sidebar.ts';

export async function sendSelection(sidebar: Sidebar): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return void vscode.window.showInformationMessage('Open a file and select some code first.');
  const text = selectedExcerpts(editor).map(excerptMarkdown).join('\n');
  if (text.length <= limits.messageCharacters) return sidebar.insertText(text);
  void vscode.window.showWarningMessage(
    `A message holds at most ${count(limits.messageCharacters)} characters. Select less, or attach the file.`,
  );
}

export function selectedExcerpts({ document, selection, selections }: vscode.TextEditor): Excerpt[] {
  const selected = selections.filter(({ isEmpty }) => !isEmpty).sort((a, b) => a.start.compareTo(b.start));
  const ranges = selected.length > 0 ? selected : [document.lineAt(selection.active).range];
  return ranges.map((range) => excerptOf(document, range));
}

function excerptOf(document: vscode.TextDocument, range: vscode.Range): Excerpt {
  const { start, end } = range;
  // A selection of whole lines ends at the start of the next.
  const lastLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const lines = new vscode.Range(start.line, 0, lastLine, Number.MAX_SAFE_INTEGER);
  const problems = vscode.languages
    .getDiagnostics(document.uri)
    .filter((each) => each.severity !== vscode.DiagnosticSeverity.Hint && each.range.intersection(lines))
    .sort((a, b) => a.severity - b.severity || a.range.start.compareTo(b.range.start));
  return {
    path: vscode.workspace.asRelativePath(document.uri, false),
    firstLine: start.line + 1,
    lastLine: lastLine + 1,
    language: document.languageId,
    text: document.getText(range),
    problems: problems.map(({ range: { start: at }, severity, message, source }) => ({
      line: at.line + 1,
      column: at.character + 1,
      severity: vscode.DiagnosticSeverity[severity].toLowerCase(),
      message,
      source,
    })),
  };
}
