/** Notes the writes of a turn in the room's folder that no checkpoint shows, so that they too are held to the rule. */
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin } from '../../storage/paths.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { VerificationParts } from './parts.ts';
import { FOLDER } from './pieces.ts';

/** Looks for commands that are left running before the turn's last snapshot, so that no write falls in between. */
export function watchForUnseenWrites(
  parts: VerificationParts,
  { agent, place, hasBackgroundWork }: WatchedTurn,
): TurnWatcher | undefined {
  if (agent.permission === 'read-only' || place.worktreeOf) return undefined;
  const edits = new Map<string, string[]>();
  let ranCommand = false;
  return {
    async observe(event) {
      if (event.type === 'tool-use') {
        ranCommand ||= event.kind === 'command';
        if (event.kind === 'edit') edits.set(event.id, event.summary.split(', '));
      } else if (event.type === 'tool-result' && !event.isError) {
        for (const path of edits.get(event.id) ?? []) await noteIfNested(parts, agent, path);
      } else if (event.type === 'session-result' && ranCommand && (await hasBackgroundWork?.())) {
        await parts.ledger.mark('background', agent.id, agent.name);
      }
    },
    end: () => undefined,
  };
}

/** The folder's version stays the same, so all that was said of that version has to go. */
async function noteIfNested(
  { work, ledger }: VerificationParts,
  agent: AgentReference,
  path: string,
): Promise<void> {
  const repository = nestedRepositoryOf(resolve(work.folder, path), work.folder);
  // Outside git, every edit makes a new version anyway.
  if (repository === undefined || (await work.files.baseline('request')) === null) return;
  await ledger.mark('nested', agent.id, agent.name);
  await ledger.mark('repository', relative(work.folder, repository));
  await ledger.unmark('accepted');
  await ledger.forgetVerdicts(FOLDER);
  await work.checks.forgetRuns();
}

function nestedRepositoryOf(path: string, folder: string): string | undefined {
  const parent = dirname(path);
  if (parent === folder || !isWithin(folder, parent)) return undefined;
  return existsSync(join(parent, '.git')) ? parent : nestedRepositoryOf(parent, folder);
}
