/** A list to pick from, whose words come from files, people and models. */
import * as vscode from 'vscode';
import { printableLine } from '../../../server/protocol/plain-text.ts';

export interface Choice<Value> {
  label: string;
  description?: string;
  detail?: string;
  value: Value;
}

/** Undefined when the person dismisses it. */
export async function choose<Value>(
  placeHolder: string,
  choices: Choice<Value>[],
): Promise<Value | undefined> {
  const items = choices.map(({ label, description = '', detail, value }) => ({
    label: asText(label),
    description: asText(description),
    detail: detail && asText(detail),
    value,
  }));
  const options = { placeHolder, matchOnDescription: true, matchOnDetail: true };
  return (await vscode.window.showQuickPick(items, options))?.value;
}

/** The list would draw `$(name)` as an icon. */
function asText(text: string): string {
  return printableLine(text).replace(/\$\([\w~-]+\)/g, '\\$&');
}
