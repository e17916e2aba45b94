import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { noteKey, whenFreeToDraw } from '../../client/ui/state/stream-pace.ts';

describe('drawing streamed text', () => {
  let drawn: string[];
  const draw = (text: string) => whenFreeToDraw(() => drawn.push(text));
  /** A timer that another sets is only seen by a later tick. */
  const pass = (milliseconds: number) => {
    for (let passed = 0; passed < milliseconds; passed++) mock.timers.tick(1);
  };

  beforeEach(() => {
    drawn = [];
    mock.timers.enable({ apis: ['setTimeout'] });
    Object.assign(globalThis, { requestAnimationFrame: (paint: () => void) => setTimeout(paint, 16) });
  });
  afterEach(() => {
    pass(1000);
    mock.timers.reset();
    Reflect.deleteProperty(globalThis, 'requestAnimationFrame');
  });

  it('takes the next frame while nobody types', () => {
    draw('word');
    pass(16);
    assert.deepEqual(drawn, ['word']);
  });

  it("waits for the next key's paint, or for the typing to end", () => {
    noteKey();
    pass(50);
    draw('first');
    pass(100);
    noteKey();
    pass(16);
    assert.deepEqual(drawn, []);
    pass(34);
    assert.deepEqual(drawn, ['first']);
    draw('last');
    pass(250);
    assert.deepEqual(drawn, ['first', 'last']);
  });
});
