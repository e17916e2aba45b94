/** Hands a shared hub's changes to the team, for as long as this machine hosts a room there. */
import type { Feature } from '../feature.ts';

export const serveHubChanges: Feature = ({ team, feed }) => {
  const { follower } = team;
  if (follower) {
    feed.events.on('hub', (change) => follower.hear(change));
    // A detached run has no client that would ask for the feed.
    team.events.on('changed', (roomId) => team.hosting.crewOf(roomId) && follower.watch(feed.watch()));
  }
  return () => undefined;
};
