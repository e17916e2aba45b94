/** Mapping a team's wishes onto a machine's tools. */
import assert from 'node:assert/strict';
import type { Harness, ToolReport } from '../../server/protocol/index.ts';
import { keepOrPlace } from '../../server/team/project/kept-placement.ts';
import { place, type Wish } from '../../server/team/project/placement.ts';

const model = (id: string, title = id, efforts: string[] = []) => ({ id, title, efforts, isDefault: false });
const offers: Partial<Record<Harness, ToolReport['models']>> = {
  'claude-code': [model('opus', 'Opus')],
  codex: [model('gpt-5.6-sol', 'GPT-5.6-Sol', ['low', 'high']), model('gpt-5.6')],
  copilot: [],
  opencode: [model('google/gemini-2.5-pro-20250617', 'Google/Gemini Pro')],
};

function machine(ready: Harness[], preferred?: Harness) {
  const asked: Harness[] = [];
  const inspect = (harness: Harness) => {
    asked.push(harness);
    const status = ready.includes(harness) ? 'ready' : 'not-installed';
    return Promise.resolve({ harness, status, models: offers[harness] ?? [] } as ToolReport);
  };
  return {
    asked,
    preferred,
    inspect,
    isInstalled: (harness: Harness) => Promise.resolve(ready.includes(harness)),
  };
}

describe("a member's placement", () => {
  const cases: [Wish, string, RegExp?][] = [
    [{}, 'codex null null'],
    [{ harness: 'codex', model: 'GPT-5.6', effort: 'high' }, 'codex gpt-5.6 high'],
    [{ harness: 'copilot', model: 'anything', effort: 'odd' }, 'copilot anything odd'],
    [{ model: 'GPT-5.6 Sol' }, 'codex gpt-5.6-sol null'],
    [{ model: 'Claude Opus 4.7' }, 'claude-code claude-opus-4-7 null'],
    [{ model: 'Gemini 2.5 Pro' }, 'opencode google/gemini-2.5-pro-20250617 null'],
    [{ model: 'GPT-56' }, 'codex null null', /no ready tool lists "GPT-56"/],
    [
      { harness: 'omp', model: 'opus', effort: 'low' },
      'codex null null',
      /on Codex.*Oh My Pi is not installed/,
    ],
    [{ harness: 'codex', model: 'opus', effort: 'low' }, 'codex null null', /Codex does not list "opus"/],
    [{ harness: 'codex', model: 'gpt-5.6-sol', effort: 'max' }, 'codex gpt-5.6-sol null', /default effort/],
  ];
  it('follows the wish where it can, and says where it cannot', async () => {
    for (const [wish, expected, notice = /^$/] of cases) {
      const placed = await place(wish, machine(['claude-code', 'codex', 'copilot', 'opencode'], 'codex'));
      assert.equal(`${placed.harness} ${placed.model} ${placed.effort}`, expected);
      assert.match(placed.notice ?? '', notice);
    }
    assert.equal((await place({ harness: 'codex' }, machine([]))).harness, null);
  });

  it('asks the tools again only when the wish or the installed tools change', async () => {
    const wish = { harness: 'codex' } as const;
    const [before, after] = [machine(['claude-code']), machine(['claude-code', 'codex'])];
    const kept = await keepOrPlace(wish, undefined, machine(['claude-code']), 'file');
    assert.equal(await keepOrPlace(wish, kept, before, 'file-and-tools'), kept);
    assert.equal(await keepOrPlace(wish, kept, after, 'file'), kept);
    assert.deepEqual([before.asked, after.asked], [[], []]);
    assert.equal((await keepOrPlace(wish, kept, after, 'file-and-tools')).harness, 'codex');
    assert.equal((await keepOrPlace({ model: 'Opus' }, kept, before, 'file')).model, 'opus');
  });
});
