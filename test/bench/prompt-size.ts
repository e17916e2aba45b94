/** What Band adds to Claude Code's model requests. */
import { addAgent } from '../../server/protocol/index.ts';
import { createBand } from '../rig/band.ts';
import type { ModelRequest } from '../rig/model/request.ts';
import { say } from '../rig/model/steps.ts';
import { architect, consultant, engineer, openWindow } from '../rig/team.ts';
import { bareOptions, warmSession } from './bare-sessions.ts';
import { using } from './measuring.ts';
import type { Row } from './row.ts';

const [FIRST, SECOND] = ['Look at the parser.', 'Now look at the printer.'];
const bytesOf = (texts: string[]) => Buffer.byteLength(texts.join('\n'));
const sizeOf = ({ body }: ModelRequest) => bytesOf([JSON.stringify(body)]);

export function promptSize(): Promise<Row[]> {
  return using(createBand(), async (band) => {
    const { model } = band;
    model.respond('', () => say('Seen.'));
    const heard = (text: string) =>
      model.waitForRequest(({ purpose, latestInput }) => purpose === 'turn' && latestInput.includes(text));

    const session = warmSession(bareOptions(band));
    session.push(FIRST);
    const bareFirst = await heard(FIRST);
    session.push(SECOND);
    const bareSecond = await heard(SECOND);
    await session.end();

    const window = await openWindow(band);
    const agents = [architect, engineer, consultant];
    for (const agent of agents) await window.client.request(addAgent, { ...agent, harness: 'claude-code' });
    const added = { first: [] as number[], second: [] as number[] };
    const wholes: number[] = [];
    for (const { name } of agents) {
      model.requests.length = 0;
      const room = await window.start(`@${name} ${FIRST}`);
      await room.rest();
      await room.send(SECOND);
      await room.rest();
      added.first.push(addedBytes(await heard(FIRST), bareFirst));
      wholes.push(sizeOf(await heard(FIRST)));
      added.second.push(bytesOf([(await heard(SECOND)).latestInput]) - bytesOf([bareSecond.latestInput]));
    }
    return [
      {
        measure: "Added to an agent's first request, largest role",
        unit: 'bytes',
        figure: Math.max(...added.first),
        baseline: { name: 'the bare request', figure: sizeOf(bareFirst) },
        target: { atMost: 10 * 1024 },
      },
      {
        measure: 'That whole request, largest role',
        unit: 'bytes',
        figure: Math.max(...wholes),
        baseline: { name: 'the bare request', figure: sizeOf(bareFirst) },
      },
      {
        measure: 'Added to each message',
        unit: 'bytes',
        figure: Math.max(...added.second),
        baseline: { name: 'the bare message', figure: bytesOf([bareSecond.latestInput]) },
        target: { atMost: 400 },
      },
    ];
  });
}

/** Band's text and tools. It also chooses among the tool's own tools, and what that saves must not hide these. */
function addedBytes(request: ModelRequest, bare: ModelRequest): number {
  const linesOf = ({ instructions, userTexts }: ModelRequest) =>
    [instructions, ...userTexts].flatMap((text) => text.split('\n'));
  const known = new Set(linesOf(bare));
  const tools: { name: string }[] = request.body.tools;
  return bytesOf([
    ...linesOf(request).filter((line) => !known.has(line)),
    ...tools.filter(({ name }) => name.startsWith('mcp__band__')).map((tool) => JSON.stringify(tool)),
  ]);
}
