/** `band login`, `band logout` and `band whoami`. */
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import {
  type Account,
  type BandClient,
  getAccount,
  Refusal,
  signIn,
  signInOpened,
  signOut,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes, wrongUsage } from '../exit-codes.ts';
import { decodeText } from '../input.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { accountLines, localSessionsNote } from '../show/account.ts';
import { offerSignInPage } from '../sign-in-page.ts';

const MOST_KEY_BYTES = 16_384;

interface LoginOptions extends OutputOptions {
  apiKey?: string;
  browser: boolean;
  issuer?: string;
  clientId?: string;
}

/** Ctrl+C closes the connection, which cancels the sign-in. */
export async function login(typedUrl: string | undefined, options: LoginOptions): Promise<void> {
  await withServer(async (client) => {
    const url = typedUrl ?? (await client.request(getAccount, {})).lastHubUrl;
    if (!url?.trim())
      throw wrongUsage('Give the URL of the hub, as in "band login https://band.example.com".');
    client.on(signInOpened, (page) => offerSignInPage(options, { type: 'sign-in', ...page }));
    while (!(await tryLogin(client, url, options))) {
      if (await wantsRetry(options)) continue;
      process.exitCode = exitCodes.failed;
      return;
    }
  });
}

export async function logout(options: OutputOptions): Promise<void> {
  const account = await withServer((client) => client.request(signOut, {}));
  print(options, { type: 'account', ...account }, ['Signed out.', ...accountLines(account)]);
}

export async function whoami(options: OutputOptions): Promise<void> {
  const account = await withServer((client) => client.request(getAccount, {}));
  showAccount(account, options);
  if (account.state === 'expired') process.exitCode = exitCodes.needsPerson;
}

/** For a command whose answer leaves out the agents of the local account. */
export async function noteLocalSessions(client: BandClient): Promise<void> {
  // An older server has no accounts.
  const note = await client.request(getAccount, {}).then(localSessionsNote, () => undefined);
  if (note) warn(note);
}

async function tryLogin(client: BandClient, url: string, options: LoginOptions): Promise<boolean> {
  const { issuer, clientId } = options;
  const apiKey = options.apiKey === '-' ? await readKey() : options.apiKey;
  if (apiKey?.trim() === '')
    throw wrongUsage('The key is empty. Give it after --api-key, or with - on standard input.');
  try {
    showAccount(await client.request(signIn, { url, apiKey, issuer, clientId }), options);
    return true;
  } catch (error) {
    if (!(error instanceof Refusal && error.reason.startsWith('sign-in-'))) throw error;
    print(options, { type: 'sign-in-failed', reason: error.reason, message: error.message }, []);
    warn(error.message);
    return false;
  }
}

function showAccount(account: Account, options: OutputOptions): void {
  print(options, { type: 'account', ...account }, accountLines(account));
  const note = localSessionsNote(account);
  if (note) warn(note);
}

async function wantsRetry({ json }: OutputOptions): Promise<boolean> {
  if (json || !process.stdin.isTTY || !process.stderr.isTTY) return false;
  return /^(?:y|yes|r|retry|)$/i.test((await ask('Retry? [Y/n] ', { hidden: false }))?.trim() ?? 'no');
}

async function readKey(): Promise<string> {
  if (process.stdin.isTTY) return (await ask('Key: ', { hidden: true })) ?? '';
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MOST_KEY_BYTES)
      throw wrongUsage('Standard input is too long for a key. Give only the key.');
  }
  return decodeText(bytes);
}

/** Undefined after Ctrl+C or Ctrl+D. */
function ask(prompt: string, { hidden }: { hidden: boolean }): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  if (hidden) process.stderr.write(prompt);
  return new Promise((resolve) => {
    lines.once('close', () => {
      if (hidden) process.stderr.write('\n');
      resolve(undefined);
    });
    lines.question(prompt, (answer) => {
      resolve(answer);
      lines.close();
    });
  });
}
