/** A scripted editor that knows only standard LSP, on the built `band lsp`. */
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type CancellationToken, createMessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import type { Band } from './band.ts';

const fullCapabilities = {
  window: { showMessage: {}, showDocument: { support: true }, workDoneProgress: true },
  textDocument: { codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } } },
};

/** A request or a notification from the server. A prompt also has `answer` and `cancelled`. */
export interface Heard {
  method: string;
  params: any;
  answer(title: string | null): void;
  cancelled: Promise<unknown>;
}

export type LspEditor = Awaited<ReturnType<typeof startLspEditor>>;

/** `greeting` is laid over the parameters of `initialize`. Without `prompts` it has no `window/showMessageRequest`. */
export async function startLspEditor(band: Band, greeting: object = {}, { prompts = true } = {}) {
  const command = band.start(['lsp', '--stdio']);
  const connection = createMessageConnection(command.child.stdout, command.child.stdin);
  const heard: Heard[] = [];
  const taken = new Set<Heard>();
  const changes = new EventEmitter();
  const hear = (method: string, params: unknown, token?: CancellationToken) =>
    new Promise((resolve) => {
      const cancelled = new Promise((cancel) => token?.onCancellationRequested(cancel));
      heard.push({ method, params, cancelled, answer: (title) => resolve(title && { title }) });
      changes.emit('change');
    });
  connection.onNotification((method, params) => void hear(method, params));
  connection.onUnhandledProgress((params) => void hear('$/progress', params));
  connection.onRequest((method, params, token) => {
    const answer = hear(method, params, token);
    if (method === 'window/showMessageRequest')
      return prompts ? answer : new ResponseError(-32601, 'No prompts');
    return method === 'window/showDocument' ? { success: true } : null;
  });
  connection.listen();
  const { capabilities } = await connection.sendRequest<any>('initialize', {
    processId: null,
    rootUri: pathToFileURL(band.project.path).href,
    capabilities: fullCapabilities,
    ...greeting,
  });
  await connection.sendNotification('initialized', {});

  /** The first such message, past or future, that no earlier call has taken. */
  const next = async (method: string, pattern = /^/) => {
    for (;;) {
      const found = heard.find(
        (one) => !taken.has(one) && one.method === method && pattern.test(JSON.stringify(one.params)),
      );
      if (found) return taken.add(found) && found;
      await once(changes, 'change', { signal: AbortSignal.timeout(90_000) }).catch(() => {
        throw new Error(`No ${method} with ${pattern} came:\n${JSON.stringify(heard, null, 1)}`);
      });
    }
  };
  const run = (name: string, ...words: unknown[]) =>
    connection.sendRequest<any>('workspace/executeCommand', { command: name, arguments: words });
  const start = { line: 0, character: 0 };
  return {
    command,
    connection,
    capabilities,
    heard,
    next,
    run,
    prompt: (pattern?: RegExp) => next('window/showMessageRequest', pattern),
    message: async (pattern: RegExp): Promise<string> =>
      (await next('window/showMessage', pattern)).params.message,
    actions: (params: object = {}) =>
      connection.sendRequest<any[]>('textDocument/codeAction', {
        textDocument: { uri: pathToFileURL(`${band.project.path}/README.md`).href },
        range: { start, end: start },
        context: { diagnostics: [] },
        ...params,
      }),
    transcript: async () => readFileSync(fileURLToPath((await run('band.openRoom')).uri), 'utf8'),
  };
}

/** The first block of code in this language in docs/editors.md. */
export function documentedSetUp(language: string): string {
  const page = readFileSync(new URL('../../docs/editors.md', import.meta.url), 'utf8');
  const code = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'm').exec(page)?.[1];
  if (!code) throw new Error(`docs/editors.md has no ${language} block.`);
  return code;
}
