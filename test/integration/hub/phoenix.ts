/** The `phoenix` client, which is the transport of Band's own SDK, on a test's hub. */
import { createRequire } from 'node:module';
import { WebSocket } from 'ws';
import { Inbox, type Fixture } from './fixture.ts';

// The package ships no types.
const { Socket } = createRequire(import.meta.url)('phoenix');

export function connectPhoenix(fixture: Fixture, params: object, headers: Record<string, string> = {}) {
  const socket = new Socket(`${fixture.server.url.replace('http', 'ws')}/api/v1/socket`, {
    transport: class extends WebSocket {
      constructor(url: string) {
        super(url, { headers });
      }
    },
    params,
  });
  const pushes = new Inbox<{ event: string; payload: any }>();
  socket.onMessage(pushes.add);
  socket.connect();
  fixture.own({ close: () => new Promise((resolve) => socket.disconnect(resolve)) });
  return {
    socket,
    pushes,
    next: async (event: string) => (await pushes.take((push) => push.event === event)).payload,
    join: (topic: string) =>
      new Promise<any>((resolve, reject) => {
        const channel = socket.channel(topic);
        channel
          .join()
          .receive('ok', () => resolve(channel))
          .receive('error', reject);
      }),
  };
}
