/** A shared hub's log when its reader falls behind. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Writable } from 'node:stream';
import { streamLogger } from '../../../server/hub/service/logger.ts';

describe("a shared hub's log", () => {
  it('drops the lines that would pile up unread, and then says how many', async () => {
    const read: [string, number | undefined][] = [];
    const stream = new Writable({
      highWaterMark: 1,
      write(line: Buffer, _encoding, done) {
        const { event, lines } = JSON.parse(line.toString());
        read.push([event, lines]);
        setImmediate(done);
      },
    });
    const logger = streamLogger(stream, 1000);
    for (const event of ['first', 'second', 'third', 'fourth'])
      logger('info', event, { text: 'x'.repeat(600) });
    await once(stream, 'drain');
    logger('info', 'later');
    await once(stream.end(), 'finish');
    assert.deepEqual(read, [
      ['first', undefined],
      ['second', undefined],
      ['log_dropped', 2],
      ['later', undefined],
    ]);
  });
});
