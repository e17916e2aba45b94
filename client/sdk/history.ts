/** Reads a room's timeline back, page by page. */
import {
  type Entry,
  roomHistory,
  type TimelineFilter,
  type TimelinePage,
} from '../../server/protocol/index.ts';
import type { BandClient } from './client.ts';

/** Adds earlier pages to `newest`, back to the room's start or to an entry that is not wanted. Oldest first. */
export async function readBack(
  client: BandClient,
  room: { roomId: string; filter?: TimelineFilter },
  newest: TimelinePage,
  isWanted: (entry: Entry) => boolean = () => true,
): Promise<Entry[]> {
  let page = newest;
  const pages = [page.entries];
  while (page.earlier !== null && page.entries.every(isWanted)) {
    page = await client.request(roomHistory, { ...room, earlier: page.earlier });
    pages.unshift(page.entries);
  }
  return pages.flat().filter(isWanted);
}
