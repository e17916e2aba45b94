/** The transport in a shared hub's web app. The tab is its own window: it answers every `shell/*` request itself. */
import * as z from 'zod';
import * as protocol from '../../../server/protocol/index.ts';
import {
  prepareRoom,
  THUMBNAIL_BYTES,
  THUMBNAIL_TYPE,
  webPaths,
  type WebSession,
} from '../../../server/protocol/web.ts';
import { chooseFiles } from '../browser-files.ts';
import * as shell from '../shell.ts';
import type { Transport } from '../transport.ts';
import { HubConnection } from './connection.ts';
import { currentSession, signOut } from './session.ts';
import { PersonStorage } from './storage.ts';
import { Uploads } from './uploads.ts';

const Prepared = z.object({ version: z.literal(1), idempotencyKey: z.string(), roomId: z.string() });

export function createHubTransport(
  account: protocol.Account,
  onEnd: (session: WebSession) => void,
): Transport {
  const personId = account.person.id;
  const shared = new PersonStorage('local', personId);
  const own = new PersonStorage('session', personId);
  const connection = new HubConnection(personId, onEnd);
  const { port } = connection;
  const uploads = new Uploads(own, (roomId, files) =>
    port.receive({ type: 'notification', method: shell.stagedChanged.method, params: { roomId, files } }),
  );

  // The next person at this browser must not find the drafts, nor a tab that still works.
  let isSignedOut = false;
  const otherTabs = new BroadcastChannel('band.sign-out');
  const leave = (): void => {
    isSignedOut = true;
    shared.clear();
    own.clear();
    location.reload();
  };
  otherTabs.addEventListener('message', leave);

  const answeredHere = new Map<string, (params: unknown) => unknown>();
  function answer<Type extends protocol.RequestType>(
    type: Type,
    handler: (params: protocol.CheckedParamsOf<Type>) => unknown,
  ): void {
    answeredHere.set(type.method, (params) =>
      handler(type.params.parse(params) as protocol.CheckedParamsOf<Type>),
    );
  }
  const urlOf = (roomId: string, { id }: protocol.Attachment): string =>
    `${webPaths.files}${encodeURIComponent(roomId)}/${encodeURIComponent(id)}`;

  answer(shell.readStored, ({ scope, key }) => ({ value: shared.read(`${scope}.${key}`) }));
  answer(shell.writeStored, ({ scope, key, value }) =>
    isSignedOut ? null : shared.write(`${scope}.${key}`, value),
  );
  answer(shell.showingRoom, () => null);
  answer(shell.listStaged, ({ roomId }) => ({ files: uploads.in(roomId) }));
  answer(shell.pickFiles, async ({ roomId }) => ({
    links: [],
    problems: uploads.stage(roomId, await chooseFiles()),
  }));
  answer(shell.retryUpload, ({ roomId, id }) => uploads.retry(roomId, id));
  answer(shell.unstage, ({ roomId, ids }) => uploads.unstage(roomId, ids));
  answer(shell.thumbnail, ({ roomId, attachment }) => {
    const isShown = THUMBNAIL_TYPE.test(attachment.contentType) && attachment.bytes <= THUMBNAIL_BYTES;
    return { url: isShown ? `${urlOf(roomId, attachment)}?inline` : null };
  });
  answer(shell.saveFile, async ({ roomId, attachment }) => {
    // A download cannot tell the page that the hub is away, or that the token is old.
    await currentSession();
    Object.assign(document.createElement('a'), { href: urlOf(roomId, attachment), download: '' }).click();
  });
  answer(shell.requestSignOut, async () => {
    await signOut();
    otherTabs.postMessage(null);
    leave();
  });
  answer(protocol.createRoom, async ({ text, idempotencyKey = crypto.randomUUID() }) => {
    const earlier = Prepared.safeParse(shared.read('prepared')).data;
    const { roomId } =
      earlier?.idempotencyKey === idempotencyKey ? earlier : await port.request(prepareRoom, { text });
    shared.write('prepared', { version: 1, idempotencyKey, roomId });
    return port.request(protocol.sendMessage, { roomId, text, idempotencyKey });
  });

  return {
    ...port,
    account,
    async request<Type extends protocol.RequestType>(type: Type, params: protocol.ParamsOf<Type>) {
      const handler = answeredHere.get(type.method);
      return handler
        ? (((await handler(params)) ?? null) as protocol.ResultOf<Type>)
        : port.request(type, params);
    },
    act(action) {
      if (action === 'reconnect') void connection.connect();
    },
    load: () => own.read('state'),
    save: (state) => (isSignedOut ? undefined : own.write('state', state)),
  };
}
