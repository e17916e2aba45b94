/** One entry of each kind about a room's work, for tests of how a client shows them. */
import {
  summarizeChanges,
  type ChangesEntry,
  type CheckResult,
  type ChecksEntry,
  type ResultEntry,
  type ReviewEntry,
} from '../../server/protocol/index.ts';

/** `foreign` stands wherever a file, a program or a model chooses the words. */
export function workEntries(foreign: string): [ChangesEntry, ChecksEntry, ReviewEntry, ResultEntry] {
  const agent = { id: 'e', name: 'Engineer' };
  const changes = summarizeChanges([
    { path: foreign, change: 'renamed', from: foreign, lines: { added: 1200, removed: 2 } },
    { path: 'logo.png', change: 'added', lines: null },
    { path: 'run.sh', change: 'modified', lines: { added: 0, removed: 0 } },
  ]);
  const results: CheckResult[] = [
    { command: 'npm run lint', state: 'passed', exitCode: 0, milliseconds: 400, output: '' },
    { command: foreign, state: 'failed', exitCode: 1, milliseconds: 63_000, output: foreign },
    { command: 'npm test', state: 'timed-out', exitCode: null, milliseconds: 7_800_000, output: '' },
  ];
  const at = 1;
  return [
    {
      id: 'a',
      at,
      type: 'changes',
      agent,
      turnId: 'turn',
      place: 'landing',
      changes,
      taskNumbers: [],
      undone: true,
    },
    { id: 'b', at, type: 'checks', state: 'failed', worktreeOf: agent, results },
    { id: 'c', at, type: 'review', agent, authors: [agent], verdict: 'request_changes', text: foreign },
    {
      id: 'd',
      at,
      type: 'result',
      status: 'unverified',
      caveats: [foreign],
      changes,
      checks: { state: 'failed', results },
      review: { state: 'lapsed', reviewers: [foreign] },
      unlanded: [{ agent, path: foreign, changes }],
      suggestedChecks: [foreign],
      milliseconds: 12_000,
      cost: { usd: 0.5, knownUsd: 0.5, tokens: 100, unpricedTokens: 0 },
    },
  ];
}
