/** A loopback TCP proxy in front of a hub, which fails as networks and balancers do. */
import { EventEmitter, once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export type Fault =
  /** The hub never sees the request. */
  | 'cut-before'
  /** The hub acts, and its answer is lost. */
  | 'cut-after'
  /** The request is swallowed, and the connection stays open. */
  | 'hang'
  /** The proxy answers in the hub's place. */
  | { status: number; headers?: Record<string, string> };

export interface FaultyNetwork {
  url: string;
  /** Where new connections go. A hub that restarts may have another port. */
  target: string;
  /** Asked for each request and socket upgrade, with its method and path. */
  faultFor: (request: string) => Fault | undefined;
  /** The requests so far, whatever became of them. */
  requests: string[];
  /** Gives the faults, one each, to the next requests that match. */
  failNext(pattern: RegExp, ...faults: Fault[]): void;
  nextRequest(pattern: RegExp): Promise<void>;
  /** Cuts what is open, and every request until `restore`. */
  goDown(): void;
  /** What is open stays so, but never carries another byte. */
  silence(): void;
  restore(): void;
  close(): void;
}

export async function startFaultyNetwork(target: string): Promise<FaultyNetwork> {
  const open = new Set<Socket>();
  const silent = new WeakSet<Socket>();
  const planned: { pattern: RegExp; fault: Fault }[] = [];
  const arrivals = new EventEmitter<{ request: [string] }>();
  const cutAll = (): void => open.forEach((socket) => socket.destroy());

  function faultOf(request: string): Fault | undefined {
    network.requests.push(request);
    arrivals.emit('request', request);
    const index = planned.findIndex(({ pattern }) => pattern.test(request));
    return index >= 0 ? planned.splice(index, 1)[0]?.fault : network.faultFor(request);
  }

  const server = createServer((near) => {
    const hub = new URL(network.target);
    const far = connect(Number(hub.port), hub.hostname);
    let losesAnswer = false;
    near.on('data', (data) => {
      if (silent.has(near)) return;
      const text = data.toString('latin1');
      const request = /^([A-Z]+ \S+) HTTP\/1\.1\r\n/.exec(text)?.[1];
      if (!request) return void far.write(data);
      const fault = faultOf(request);
      losesAnswer = fault === 'cut-after';
      if (fault === 'cut-before') near.destroy();
      else if (fault === 'hang') silent.add(near);
      else if (typeof fault === 'object') {
        silent.add(near.end(pageOf(fault)));
      } else far.write(text.replace(/^Host: [^\r]*/im, `Host: ${hub.host}`), 'latin1');
    });
    far.on('data', (data) => {
      if (losesAnswer) near.destroy();
      else if (!silent.has(near)) near.write(data);
    });
    far.on('error', () => undefined).on('close', () => silent.has(near) || near.end());
    near.on('error', () => undefined).on('close', () => far.destroy());
    open.add(near.on('close', () => open.delete(near)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const network: FaultyNetwork = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    target,
    faultFor: () => undefined,
    requests: [],
    failNext: (pattern, ...faults) => void planned.push(...faults.map((fault) => ({ pattern, fault }))),
    nextRequest: (pattern) =>
      new Promise((resolve) => {
        arrivals.on('request', function check(request) {
          if (!pattern.test(request)) return;
          arrivals.off('request', check);
          resolve();
        });
      }),
    goDown() {
      network.faultFor = () => 'cut-before';
      cutAll();
    },
    silence: () => open.forEach((socket) => silent.add(socket)),
    restore: () => void (network.faultFor = () => undefined),
    close() {
      server.close();
      cutAll();
    },
  };
  return network;
}

function pageOf({ status, headers }: Exclude<Fault, string>): string {
  const page = '<h1>From the proxy</h1>';
  const fields = Object.entries({ ...headers, connection: 'close', 'content-length': page.length });
  return [`HTTP/1.1 ${status} Fault`, ...fields.map((field) => field.join(': ')), '', page].join('\r\n');
}
