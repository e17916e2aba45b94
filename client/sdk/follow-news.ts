/** Tells a room's news from a run's start on: what has happened already, then the rest as it comes. */
import type { RoomEvent, RoomView } from '../../server/protocol/index.ts';
import type { BandClient } from './client.ts';
import { type Feed, isInReach, type News } from './feed.ts';
import { followRoom } from './follow-room.ts';
import { readBack } from './history.ts';

export interface NewsListener {
  /** At once for every event, also while its news is held back. */
  onEvent?(event: RoomEvent, view: RoomView): void;
  /** `event` is the one that brought the news, if one did. */
  onNews(news: News[], event?: RoomEvent, view?: RoomView): void;
}

/** Events are held back while the pages before the snapshot are read, so that the news stays in order. */
export async function followNews(
  client: BandClient,
  roomId: string,
  feed: Feed,
  listener: NewsListener,
): Promise<void> {
  const tell = (event: RoomEvent, view: RoomView): void =>
    listener.onNews(feed.next(event, view), event, view);
  let held: [RoomEvent, RoomView][] | undefined = [];
  const { view: opened } = await followRoom(client, roomId, (event, view) => {
    listener.onEvent?.(event, view);
    if (held) held.push([event, view]);
    else tell(event, view);
  });
  const snapshot = held.shift()?.[1] ?? opened;
  const entries = await readBack(client, { roomId }, snapshot, (entry) => isInReach(entry, feed.start));
  listener.onNews(feed.begin(entries, snapshot));
  for (const [event, view] of held) tell(event, view);
  held = undefined;
}
