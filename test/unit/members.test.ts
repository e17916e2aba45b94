import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Members } from '../../server/workspace/members.ts';

describe("a snapshot's members", () => {
  const everyName = [
    'a',
    'a b',
    'a.b',
    'a/b',
    'a\tb',
    'ab',
    'out',
    'out/a',
    'outer',
    'z',
    '\xc3\xa9',
  ].toSorted();
  const names = fc.subarray(everyName);

  it('differ from another index as plain sets do', () => {
    const property = fc.property(names, names, names, names, (tracked, conflicted, untracked, known) => {
      const stagesOf = (name: string) => (conflicted.includes(name) ? [1, 2, 3] : [0]);
      const states = [
        ...untracked.map((name) => [name, '?'] as const),
        ...tracked.flatMap((name) => stagesOf(name).map((stage) => [name, `H 100644 1f ${stage}`] as const)),
      ];
      const listing = states.map(([name, state]) => (state === '?' ? `? ${name}/\0` : `${state}\t${name}\0`));
      const members = new Members(listing.join(''), ['out']);
      const expected = new Map(states.filter(([name]) => name !== 'out' && name !== 'out/a'));

      const { fresh, gone } = members.compare(known);
      assert.deepEqual(fresh, new Set([...expected.keys()].filter((name) => !known.includes(name))));
      assert.deepEqual(
        gone,
        known.filter((name) => !expected.has(name)),
      );
      for (const name of everyName) assert.equal(members.stateOf(name), expected.get(name));
      assert.equal(members.isEmpty, expected.size === 0);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
