/** Hand-offs between an Architect and an Engineer on Claude Code, beside other ways to pass a message. */
import { setTimeout as delay } from 'node:timers/promises';
import { addAgent } from '../../server/protocol/index.ts';
import { createBand } from '../rig/band.ts';
import { roomTool, say } from '../rig/model/steps.ts';
import { openWindow } from '../rig/team.ts';
import { relayByDirectPush, relayByRespawning } from './bare-sessions.ts';
import { delegateInCline } from './cline.ts';
import { median, using } from './measuring.ts';
import { FIRST_WORDS, HOPS, relay, type RelayOptions } from './relay.ts';
import type { Row } from './row.ts';

const IDLE_SECONDS = 30;

export async function handOff(): Promise<Row[]> {
  const direct = await relayByDirectPush();
  const byTool = await relayInBand((to, content) => roomTool('send_message', { content, mentions: [to] }));
  const byText = await relayInBand((to, token) => say(`@${to} ${token}`), IDLE_SECONDS);
  const respawning = await relayByRespawning();
  const cline = { sync: await delegateInCline('sync'), async: await delegateInCline('async') };

  const beside = (name: string, milliseconds: number[], target?: Row['target']): Row => ({
    measure: 'Hand-off by tool call, p50',
    unit: 'ms',
    figure: median(byTool.milliseconds),
    baseline: { name, figure: median(milliseconds) },
    target,
  });
  return [
    beside('two bare sessions', direct.milliseconds, { timesBaseline: 1.4 }),
    beside('respawn and resume', respawning.milliseconds, { timesFaster: 6 }),
    beside("Cline's sync delegation", cline.sync),
    beside("Cline's async delegation", cline.async),
    {
      ...beside('two bare sessions', direct.milliseconds),
      measure: 'Hand-off by closing text, p50',
      figure: median(byText.milliseconds),
    },
    {
      measure: 'Model requests per hand-off by closing text',
      unit: 'requests',
      figure: byText.requestsPerHop,
      baseline: { name: 'by tool call', figure: direct.requestsPerHop },
      target: { atMost: 1 },
    },
    {
      measure: `Model requests in ${IDLE_SECONDS} s of rest`,
      unit: 'requests',
      figure: byText.idleRequests,
      baseline: { name: 'no program', figure: 0 },
      target: { atMost: 0 },
    },
  ];
}

function relayInBand(send: RelayOptions['send'], idleSeconds = 0) {
  return using(createBand(), async (band) => {
    const window = await openWindow(band);
    await window.client.request(addAgent, { name: 'Ping', harness: 'claude-code', role: 'architect' });
    await window.client.request(addAgent, { name: 'Pong', harness: 'claude-code', role: 'engineer' });
    const relayed = relay(band.model, { send });
    const room = await window.start(FIRST_WORDS, { maxIdleHops: HOPS + 1 });
    const result = await relayed;
    await room.rest();
    const before = band.model.requests.length;
    await delay(idleSeconds * 1000);
    return { ...result, idleRequests: band.model.requests.length - before };
  });
}
