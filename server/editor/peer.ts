/** One connection, from its first byte to its last. It outlives the `Client` of each account that it is on. */
import { createConnection, type Connection, type InitializeParams } from 'vscode-languageserver';
import { createProtocolConnection } from 'vscode-languageserver/node';
import type { BandCapabilities } from '../protocol/index.ts';
import type { SecretStore } from '../team/secrets.ts';
import { FrameReader, FrameWriter, type Wire } from './frames.ts';
import { languageCapabilities } from './language/capabilities.ts';
import { Lifecycle } from './language/lifecycle.ts';

export class Peer {
  /** The client's own variables, or the server's until it has sent them. */
  environment = { ...process.env } as Record<string, string>;
  /** Set by `client/languageFeatures`. */
  usesLanguageFeatures = false;
  /** Whether it moves along when the person signs in or out. */
  followsAccount = false;
  /** Set by `secrets/offer`. */
  secretStore: SecretStore | undefined;
  readonly connection: Connection;
  readonly lifecycle: Lifecycle;
  /** Resolves at `initialized`, from when the server may send requests. */
  readonly initialized: Promise<InitializeParams>;
  private readonly lifetime = new AbortController();

  constructor(
    private readonly socket: Wire,
    capabilities: () => BandCapabilities,
  ) {
    const writer = new FrameWriter(socket);
    const reader = new FrameReader(socket, writer);
    // The library's own watchdog ends the process with its client; here one client is one of many.
    const watchdog = { shutdownReceived: false, initialize: () => undefined, exit: () => this.close() };
    this.lifecycle = new Lifecycle(this, writer);
    const options = { messageStrategy: this.lifecycle };
    this.connection = createConnection(
      () => createProtocolConnection(reader, writer, undefined, options),
      watchdog,
    );
    this.initialized = new Promise((resolve) => {
      this.connection.onInitialize((params) => {
        this.connection.onInitialized(() => resolve(params));
        const band = capabilities();
        return {
          capabilities: {
            ...(this.usesLanguageFeatures && languageCapabilities(params)),
            experimental: { band },
          },
          serverInfo: { name: 'band', version: band.build.version },
        };
      });
    });
    socket.on('error', () => socket.destroy());
    socket.once('close', () => {
      this.lifetime.abort();
      this.connection.dispose();
    });
  }

  get closed(): AbortSignal {
    return this.lifetime.signal;
  }

  /** What has been written still goes out. */
  close(): void {
    this.socket.destroySoon();
  }
}
