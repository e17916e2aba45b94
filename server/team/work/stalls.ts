/** Notices, with no model request, a turn that has stopped moving. */
import { describeDuration, errorMessage, oneLine } from '../../protocol/index.ts';
import { assemble } from '../../settings/table.ts';
import type { RoomWork } from './room-work.ts';
import type { TurnWatcher, WatchedTurn } from './turn-watcher.ts';

const SUMMARY_CHARACTERS = 80;

/** Tells the person once for each silence. The turn goes on, since a long command may be just that. */
export async function watchForSilence(
  work: RoomWork,
  { agent }: WatchedTurn,
): Promise<TurnWatcher | undefined> {
  const { settings, approvals, log } = work.services;
  // A mistake in the settings does not stop a tool that is already running.
  const { agents } = await settings.read().catch(() => assemble(new Map()));
  const milliseconds = agents.stallSeconds * 1000;
  if (milliseconds === 0) return undefined;
  const running = new Map<string, string>();

  const timer = setTimeout(() => {
    if (approvals.waiting(work.roomId).some((approval) => approval.agent.id === agent.id)) return;
    const [call] = running.values();
    const cause = call === undefined ? 'its model' : `"${oneLine(call, SUMMARY_CHARACTERS)}"`;
    const silence = `${agent.name} has been silent for ${describeDuration(milliseconds)}, waiting for ${cause}.`;
    work
      .callPerson(`${silence} Let it run, or interrupt it.`)
      .catch((error: unknown) => log(errorMessage(error)));
  }, milliseconds);
  // The time that the person took to answer is no silence of the agent's.
  const afterApproval = (approval: { agent: { id: string }; roomId: string }): void => {
    if (approval.roomId === work.roomId && approval.agent.id === agent.id) timer.refresh();
  };
  approvals.events.on('changed', afterApproval);

  return {
    observe(event) {
      if (event.type === 'tool-use') running.set(event.id, event.summary);
      else if (event.type === 'tool-result') running.delete(event.id);
      timer.refresh();
    },
    end() {
      clearTimeout(timer);
      approvals.events.off('changed', afterApproval);
    },
  };
}
