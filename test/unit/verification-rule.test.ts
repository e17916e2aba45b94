import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { StoredVerdict } from '../../server/team/store/request-ledger.ts';
import { judge, MOST_ROUNDS, roundOf, type Facts } from '../../server/team/verification/rule.ts';

const [architect, consultant, engineer] = (['architect', 'consultant', 'engineer'] as const).map((role) => ({
  id: role,
  name: role,
  role,
})) as [Facts['team'][number], Facts['team'][number], Facts['team'][number]];
const team = [engineer, consultant, architect];

const plain: Facts = {
  version: 'v1',
  place: 'folder',
  isInWorktree: false,
  authors: [engineer],
  checks: 'passed',
  team,
  verdicts: [],
  hasConflict: false,
  isAccepted: false,
};

function verdict(kind: StoredVerdict['verdict'], version = 'v1', reviewer = architect): StoredVerdict {
  return { place: 'folder', version, reviewer, verdict: kind, text: '' };
}
const [yes, no] = [verdict('approve'), verdict('request_changes')];

const anyFacts: fc.Arbitrary<Facts> = fc.record({
  version: fc.constant('v1'),
  place: fc.constant('folder'),
  isInWorktree: fc.boolean(),
  authors: fc.subarray(team, { minLength: 1 }),
  checks: fc.constantFrom('passed', 'failed', 'lapsed', 'not-run', 'none'),
  team: fc.subarray(team),
  verdicts: fc.array(
    fc
      .tuple(
        fc.constantFrom('approve', 'request_changes'),
        fc.constantFrom('v0', 'v1'),
        fc.constantFrom(...team),
      )
      .map((parts) => verdict(...parts)),
    { maxLength: 5 },
  ),
  hasConflict: fc.boolean(),
  isAccepted: fc.boolean(),
});

describe('the rule for done work', () => {
  it('names the review, its reviewer and the next step', () => {
    const cases: [Partial<Facts>, string][] = [
      [{}, 'missing architect review'],
      [{ verdicts: [yes] }, 'approved architect nothing'],
      [{ verdicts: [yes], version: 'v2' }, 'lapsed architect review'],
      [{ verdicts: [no, yes] }, 'approved architect nothing'],
      [{ verdicts: [yes, no] }, 'changes-requested architect revise'],
      [{ verdicts: [no, verdict('approve', 'v1', consultant)] }, 'changes-requested architect revise'],
      [{ verdicts: [no], version: 'v2' }, 'missing architect review'],
      [{ verdicts: [yes], checks: 'failed' }, 'approved architect fix'],
      [{ checks: 'lapsed' }, 'missing architect run-checks'],
      [{ authors: [architect] }, 'missing consultant review'],
      [{ authors: [architect], team: [architect, engineer] }, 'none nobody nothing'],
      [{ checks: 'failed', isAccepted: true }, 'missing architect nothing'],
      [{ isInWorktree: true, verdicts: [yes], checks: 'failed' }, 'approved architect land'],
      [{ isInWorktree: true, hasConflict: true }, 'missing architect resolve'],
    ];
    for (const [facts, expected] of cases) {
      const { review, needs } = judge({ ...plain, ...facts });
      const found = `${review.state} ${review.reviewer?.name ?? 'nobody'} ${needs}`;
      assert.equal(found, expected, JSON.stringify(facts));
    }
  });

  it("is met only in the folder, with the evidence for this version or the person's word", () => {
    fc.assert(
      fc.property(anyFacts, (facts) => {
        const lastWords = team.flatMap(
          (agent) => facts.verdicts.findLast((one) => one.reviewer === agent && one.version === 'v1') ?? [],
        );
        const hasReviewer = facts.team.some((one) => one !== engineer && !facts.authors.includes(one));
        const isReviewed =
          lastWords.every((one) => one.verdict === 'approve') && (lastWords.length > 0 || !hasReviewer);
        const isSound = ['passed', 'none'].includes(facts.checks) && !facts.hasConflict;
        const { needs, review } = judge(facts);
        assert.equal(
          needs === 'nothing',
          !facts.isInWorktree && (facts.isAccepted || (isSound && isReviewed)),
        );
        assert.equal(needs === 'land', facts.isInWorktree && isReviewed);
        assert.ok(!facts.authors.some((author) => author === review.reviewer));
      }),
      { numRuns: 3000 },
    );
  });

  it('counts a round for each version sent back, up to a limit', () => {
    const rejections = Array.from({ length: 50 }, (_, n) => verdict('request_changes', `v${n}`));
    assert.deepEqual(
      [[yes], [no, no, yes], rejections.slice(0, 12), rejections].map((some) => roundOf('folder', some)),
      [0, 1, 12, MOST_ROUNDS],
    );
    assert.equal(roundOf('elsewhere', rejections), 0);
  });
});
