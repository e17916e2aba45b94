/** All that the app needs from the place where it runs: a way to the server, and somewhere to keep drafts. */
import type {
  Account,
  CheckedParamsOf,
  NotificationType,
  ParamsOf,
  RequestType,
  ResultOf,
} from '../../server/protocol/index.ts';
import type { Link, WindowAction } from './bridge.ts';

export interface Transport {
  /** Where it is known before the first connection, as in a hub's web app. */
  account?: Account;
  /** Rejects with a `Refusal` when the server refuses, and with an `Error` when the answer is lost. */
  request<Type extends RequestType>(type: Type, params: ParamsOf<Type>): Promise<ResultOf<Type>>;
  onNotification<Type extends NotificationType>(
    type: Type,
    listener: (params: CheckedParamsOf<Type>) => void,
  ): void;
  /** A new connection knows nothing of the one before, so each `connected` means: ask for everything again. */
  onLink(listener: (link: Link) => void): void;
  act(action: WindowAction): void;
  /** What `save` was last given, also before a reload. */
  load(): unknown;
  save(state: unknown): void;
}
