/** A hub and a watching client in a process of their own. It prints how to reach the hub, and closes both when its input ends. */
import { once } from 'node:events';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { startEmbeddedHub } from '../../../server/hub/embedded.ts';

const hub = await startEmbeddedHub({ databasePath: process.argv[2]!, log: console.error });
const client = connectPerson(hub.url, hub.personKey);
await client.watch(() => undefined);
console.log(JSON.stringify({ url: hub.url, personKey: hub.personKey }));
await once(process.stdin.resume(), 'end');
// The hub goes first, so that the client is closed while it is trying to reconnect.
await hub.close();
client.close();
