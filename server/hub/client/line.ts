/** One member's line to a hub, in either dialect: its calls, its link and its one watcher. */
import { PUBLISHED_API } from '../wire/fields.ts';
import { WireReference } from '../wire/shapes.ts';
import { closedError } from './answers.ts';
import { HubHttp, type HttpOptions } from './http.ts';
import { HubError, type Credential, type HubLink } from './hub.ts';
import { RoomWatcher, type WatchPlan } from './room-watcher.ts';

const OWN_PATHS = { me: 'profile', agent: 'me' };

export class Line {
  readonly http: HubHttp;
  /** Where the published routes for this kind of key are. */
  readonly api: string;
  /** Answers with the member itself. */
  readonly ownPath: string;
  private watcher?: RoomWatcher;

  constructor(
    url: string,
    credential: Credential,
    side: 'me' | 'agent',
    options: Omit<HttpOptions, 'probePath'>,
  ) {
    this.api = `${PUBLISHED_API}/${side}`;
    this.ownPath = `${this.api}/${OWN_PATHS[side]}`;
    this.http = new HubHttp(url, credential, { ...options, probePath: this.ownPath });
  }

  chat(roomId: string): string {
    return `${this.api}/chats/${segment(roomId)}`;
  }

  peoplePath(notInRoomId?: string): string {
    return `${this.api}/peers?type=User${notInRoomId === undefined ? '' : `&not_in_chat=${segment(notInRoomId)}`}`;
  }

  /** Without `force`, a hub keeps an agent that is in a room. */
  deleteAgent(agentId: string): Promise<void> {
    return this.http.delete(`${this.api}/agents/${segment(agentId)}?force=true`);
  }

  onLink(listener: (link: HubLink) => void): () => void {
    const { events } = this.http.link;
    events.on('changed', listener);
    return () => void events.off('changed', listener);
  }

  async follow(plan: WatchPlan): Promise<void> {
    const { http } = this;
    if (http.isClosed) throw closedError();
    if (this.watcher?.stopped === false)
      throw new HubError(0, 'already_watching', 'A hub client takes one watcher.');
    const directory = {
      ownId: async () =>
        (await http.data(WireReference, { method: 'GET', path: this.ownPath, perishable: true })).id,
      roomIds: async () =>
        (await http.list(WireReference, `${this.api}/chats`, { perishable: true })).map(({ id }) => id),
    };
    this.watcher = new RoomWatcher(http, directory, plan);
    await this.watcher.start();
  }

  close(): void {
    this.http.close();
    this.watcher?.stop();
  }
}

/** An id as one part of a path. Escaping alone is not enough: a URL resolves "..", and "" drops the part. */
export function segment(id: string): string {
  if (/^[\w-]{1,200}$/.test(id)) return id;
  throw new HubError(
    404,
    'not_found',
    `${JSON.stringify(id.slice(0, 200))} is not the id of anything on the hub.`,
  );
}
