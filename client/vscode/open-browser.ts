/** Opens a provider's sign-in page in the person's browser. */
import * as vscode from 'vscode';

/** The answer of VS Code is also no when the person chose to copy the link, so the sign-in goes on either way. */
export async function openSignInPage(url: string, redirectUrl: string | null): Promise<void> {
  // Over SSH or in a container, this forwards the port that the browser comes back to.
  if (vscode.env.remoteName && redirectUrl) await vscode.env.asExternalUri(vscode.Uri.parse(redirectUrl));
  await vscode.env.openExternal(await reachable(vscode.Uri.parse(url)));
}

/** code-server sends a loopback address through its proxy, and drops the path and query on the way. */
async function reachable(page: vscode.Uri): Promise<vscode.Uri> {
  if (vscode.env.uiKind !== vscode.UIKind.Web) return page;
  const external = await vscode.env.asExternalUri(page);
  return external.query ? page : vscode.Uri.joinPath(external, page.path).with({ query: page.query });
}
