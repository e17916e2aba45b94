/** Keeps the server's secrets in VS Code's Secret Storage. */
import type * as vscode from 'vscode';
import { getSecret, listSecrets, offerSecrets, setSecret } from '../../server/protocol/secrets.ts';
import type { SocketLanguageClient } from './language-client.ts';

/** The server reaches no other secret of the extension. */
const PREFIX = 'server/';

export async function offerSecretStorage(
  client: SocketLanguageClient,
  storage: vscode.SecretStorage,
): Promise<void> {
  client.onRequest(listSecrets.method, async () => ({
    keys: (await storage.keys()).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [])),
  }));
  client.onRequest(getSecret.method, async (params: unknown) => ({
    secret: (await storage.get(PREFIX + getSecret.params.parse(params).key)) ?? null,
  }));
  client.onRequest(setSecret.method, async (params: unknown) => {
    const { key, secret } = setSecret.params.parse(params);
    await (secret === null ? storage.delete(PREFIX + key) : storage.store(PREFIX + key, secret));
    return null;
  });
  await client.sendNotification(offerSecrets.method, {});
}
