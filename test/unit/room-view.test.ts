import assert from 'node:assert/strict';
import { describeCost, reduceRoom } from '../../server/protocol/index.ts';

describe('the room reducer', () => {
  const text = (id: string, at: number, words = '') => ({
    type: 'entry',
    entry: { type: 'text', id, at, text: words },
  });
  const delta = (offset: number, words: string) => ({
    type: 'text-delta',
    entryId: 'a',
    offset,
    text: words,
  });
  const approval = (ending: unknown) => ({
    type: 'entry',
    entry: { type: 'approval', id: 'p', at: 1, approval: { id: 'p', ending } },
  });
  const reduce = (events: any[], start: object = {}) =>
    events.reduce(reduceRoom, { entries: [], approvals: [], earlier: null, later: null, ...start });

  it('orders entries by time and replaces known ones', () => {
    const { entries } = reduce([text('b', 2), text('a', 1), text('c', 2), text('a', 1, 'new')]);
    assert.deepEqual(
      entries.map(({ id, text }) => id + text),
      ['anew', 'b', 'c'],
    );
  });

  it('skips the part of a delta that a snapshot already held', () => {
    assert.equal(
      reduce([text('a', 1, 'one t'), delta(0, 'one'), delta(3, ' two'), delta(3, ' two')]).entries[0].text,
      'one two',
    );
  });

  it('leaves an entry of an unloaded page to that page, but still tracks its approval', () => {
    const waiting = reduce([approval(null), approval(null)], {
      entries: [text('z', 9).entry],
      earlier: 'cursor',
    });
    assert.deepEqual([waiting.entries.length, waiting.approvals.length], [1, 1]);
    assert.deepEqual(reduce([approval({ type: 'withdrawn' })], waiting).approvals, []);
  });

  it('ignores an event from a newer server', () => {
    assert.deepEqual(reduce([{ type: 'from-the-future' }]), reduce([]));
  });
});

describe('cost in words', () => {
  for (const [usd, knownUsd, unpricedTokens, expected] of [
    [1.234, 1.234, 0, '$1.23'],
    [0.001, 0.001, 0, '<$0.01'],
    [null, 0.5, 12000, '$0.50 + 12,000 tokens of unknown price'],
    [null, 0, 0, 'an unknown cost'],
  ] as const) {
    it(expected, () => assert.equal(describeCost({ usd, knownUsd, unpricedTokens, tokens: 0 }), expected));
  }
});
