/** What `band hub` asks of `dist/server/hub.js`, which it loads into its own process. */
import { isLoopback } from './loopback.ts';

/** Which database a command means. */
export interface HubPlace {
  home: string;
  /** A `postgres://` URL, a `sqlite:` URL or a path. By default, a file below `home`. */
  database?: string;
}

export interface HubSettings extends HubPlace {
  host: string;
  port: number;
  /** An origin. */
  publicUrl?: string;
  /** How many proxies stand in front of the hub, each adding to `X-Forwarded-For`. */
  trustProxy: number;
  /** Requests a minute for each caller. 0 is no limit, also in the next two. */
  rateLimit: number;
  /** Failed authentications a minute for each address. */
  failureLimit: number;
  /** For a person and their agents together. */
  maxSockets: number;
  provider?: ProviderSettings;
}

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  /** With one, clients send the access token; without, the ID token. */
  audience?: string;
  scope: string;
  /** Addresses, and domains as `@domain`, in lower case. With none, everyone at the provider may join. */
  allowed: string[];
}

export interface IssuedKey {
  id: string;
  apiKey: string;
}

export interface HubUser {
  id: string;
  name: string;
  handle: string;
  /** The provider that they sign in with, and their address there when they first did. */
  issuer: string | null;
  email: string | null;
  hasKey: boolean;
  disabled: boolean;
}

/** `user` is a name, a handle or an id. Refused input is an error named `Refusal`. */
export interface HubCommands {
  /** Ends once a signal has stopped the hub. */
  serve(settings: HubSettings, onReady: (url: string) => void): Promise<void>;
  addUser(place: HubPlace, name: string): Promise<IssuedKey>;
  listUsers(place: HubPlace): Promise<HubUser[]>;
  replaceKey(place: HubPlace, user: string): Promise<IssuedKey>;
  /** Answers with the user's id. */
  setDisabled(place: HubPlace, user: string, disabled: boolean): Promise<string>;
  /** Copies a SQLite database to a new file. */
  backUp(place: HubPlace, path: string): Promise<void>;
}

/** Encrypted, or never leaving this machine. */
export function isSafeForSecrets(url: { protocol: string; hostname: string }): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}
