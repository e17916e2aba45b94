/** Band: Edit Price Table, in real VS Code. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { listPrices } from '../../server/protocol/index.ts';
import { useVsCode } from './suite.ts';

describe('the price table in VS Code', () => {
  const startMachine = useVsCode();

  it('opens a template that allows comments, before the sidebar was ever shown', async () => {
    const { band, openWindow } = await startMachine();
    const window = await openWindow();
    await window.runCommand('Band: Edit Price Table');
    await window.page.getByRole('tab', { name: /prices\.json/ }).waitFor();
    await window.status('JSON with Comments').waitFor();

    const { file, problem } = await (await band.connect()).request(listPrices, {});
    assert.match(readFileSync(file, 'utf8'), /^\/\/ Your prices/);
    assert.equal(problem, undefined);
  });
});
