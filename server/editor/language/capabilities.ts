/** What Band offers an editor as a language server. */
import type { InitializeParams, ServerCapabilities } from 'vscode-languageserver';

export function languageCapabilities(_params: InitializeParams): ServerCapabilities {
  return {};
}
