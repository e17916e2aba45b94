/** Which turns may have cost more than their tool reported. */
import assert from 'node:assert/strict';
import { OpenRequest } from '../../server/team/session/open-request.ts';

describe('a turn that ends during a model request', () => {
  for (const [steps, outcome, expected] of [
    ['text-delta', 'completed', false],
    ['stop', 'aborted', true],
    ['tool-use tool-result text-delta stop', 'aborted', true],
    ['tool-use tool-result stop', 'aborted', true],
    ['text-delta tool-use stop tool-result', 'aborted', false],
    ['text-delta model-error', 'failed', true],
    ['tool-use tool-result model-error', 'failed', false],
    ['max-turns', 'failed', false],
    ['tool-use tool-result crashed', 'failed', true],
  ] as const) {
    it(`${expected ? 'is' : 'is not'} one that has ${outcome} after ${steps}`, () => {
      const stopping = new AbortController();
      const request = new OpenRequest(stopping.signal);
      for (const step of steps.split(' ')) {
        if (step === 'stop') stopping.abort();
        else
          request.observe(
            (/^t(ext|ool)-/.test(step) ? { type: step } : { type: 'error', reason: step }) as never,
          );
      }
      assert.equal(request.wasCutShort({ outcome } as never), expected);
    });
  }
});
