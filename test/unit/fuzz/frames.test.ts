/** The readers of the editor protocol's frames and of the hub's, on any bytes in any pieces. */
import assert from 'node:assert/strict';
import { Duplex } from 'node:stream';
import fc from 'fast-check';
import { FrameReader, FrameWriter } from '../../../server/editor/frames.ts';
import { parseFrame } from '../../../server/hub/wire/frame.ts';
import { assertLinear, fuzzRuns, textOf } from '../../rig/fuzz.ts';

const JSON_PIECES = [...'[]{}",:\\ 1'.split(''), 'null', '"a"', '"id":1', '"method":"m"', '\\ud83d', '1e999'];

const frame = (body: string) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;

/** Feeds a reader pieces of the given sizes, over and over. */
function feed(bytes: Buffer, sizes: number[]) {
  const [messages, answers]: [unknown[], string[]] = [[], []];
  const stream = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, done) {
      answers.push(chunk.toString());
      done();
    },
  });
  const wire = Object.assign(stream, { destroySoon: () => void stream.end() });
  const writer = new FrameWriter(wire);
  new FrameReader(wire, writer).listen((message) => messages.push(message));
  for (let [at, turn] = [0, 0]; at < bytes.length; turn++)
    wire.emit('data', bytes.subarray(at, (at += sizes[turn % sizes.length]!)));
  return { messages, answers, isOpen: wire.writable };
}

describe("fuzzing the editor protocol's frames", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  const pieces = [
    'Content-Length: ',
    'content-length:',
    'X: y',
    '\r\n',
    '\r\n\r\n',
    '\n',
    '0',
    '2',
    '-',
    ' ',
  ];
  const noise = [...pieces, '9'.repeat(30), frame('{"method":"m"}'), frame(''), ...JSON_PIECES];

  it('delivers each message once and answers each bad body once, however the bytes are cut', () => {
    const good = fc
      .jsonValue()
      .map((params) => ({ body: JSON.stringify({ method: 'm', params }), ok: true }));
    const bad = textOf(JSON_PIECES).map((text) => ({ body: `[${text}`, ok: false }));
    const property = fc.property(fc.array(fc.oneof(good, bad)), sizes, (frames, sizes) => {
      const { messages, answers, isOpen } = feed(
        Buffer.from(frames.map(({ body }) => frame(body)).join('')),
        sizes,
      );
      const expected = frames.filter(({ ok }) => ok).map(({ body }) => JSON.parse(body));
      assert.deepEqual([messages, answers.length, isOpen], [expected, frames.length - expected.length, true]);
    });
    fc.assert(property, fuzzRuns(200));
  });

  it('reads noise the same in pieces as whole, and says why before it hangs up', () => {
    const property = fc.property(textOf(noise, 12), sizes, (text, sizes) => {
      const bytes = Buffer.from(text + frame('{"method":"last"}'));
      const inPieces = feed(bytes, sizes);
      assert.deepEqual(inPieces, feed(bytes, [bytes.length]));
      if (!inPieces.isOpen) assert.match(inPieces.answers.at(-1)!, /must start with/);
    });
    fc.assert(property, fuzzRuns(1000));
  });

  it('takes linear time in a stream, and in one body', async () => {
    await assertLinear((text) => feed(Buffer.from(text), [65_536]), {
      pieces: noise,
      length: 200_000,
      runs: 20,
      known: [['', frame('{"method":"m"}')]],
    });
    await assertLinear((text) => feed(Buffer.from(frame(text)), [16]), {
      pieces: JSON_PIECES,
      length: 200_000,
      runs: 10,
    });
  });
});

describe("fuzzing the hub's frames", () => {
  it('reads back any frame', () => {
    const reference = fc.oneof(fc.string(), fc.integer(), fc.constant(null));
    const frames = fc.tuple(reference, reference, fc.string(), fc.string(), fc.jsonValue());
    const property = fc.property(frames, (sent) => {
      const text = JSON.stringify(sent);
      assert.deepEqual(parseFrame(Buffer.from(text)), JSON.parse(text));
    });
    fc.assert(property, fuzzRuns(300));
  });

  it('takes linear time', () =>
    assertLinear((text) => parseFrame(`[${text}]`), {
      pieces: JSON_PIECES,
      length: 400_000,
      runs: 20,
      known: [['', '1,']],
    }));
});
