/** The ways in which a fault run hurts Band. Each returns once the outage, if it has a length, is over. */
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Band } from '../rig/band.ts';
import type { FaultyNetwork } from '../rig/faulty-network.ts';
import type { SharedHub } from '../rig/shared-hub.ts';
import type { Person } from './person.ts';
import { kill, outlasting, processesOf, type SeenProcess } from './processes.ts';

export interface Scene {
  band: Band;
  person: Person;
  /** Processes that a kill has left with no purpose. Band must end them. */
  doomed: SeenProcess[];
}

/** `draw` is a number from the seed, below `LARGEST_DRAW`. False when there was nothing to hurt at this moment. */
export type Injury = (draw: number) => boolean | Promise<boolean>;
export const LARGEST_DRAW = 1000;
const WITHDRAWAL_MS = 30_000;

export function localInjuries({ band, person, doomed }: Scene): Record<string, Injury> {
  const leftByTools = { processes: [] as SeenProcess[], approvalIds: new Set<string>() };
  const killTool = async (agentName: string) => {
    const program = agentName === 'Architect' ? /claude.* stream-json/ : /codex.* app-server/;
    const serverPid = await band.serverPid();
    const running = processesOf(band);
    const tool = running.find(
      ({ parent, session, command }) => parent === serverPid && session && program.test(command),
    );
    if (!tool) return false;
    kill(tool);
    const approvals = person.waitingApprovals.filter(({ agent }) => agent.name === agentName);
    const orphans = running.filter(({ session }) => session === tool.session);
    person.neverAnswer(approvals);
    doomed.push(...orphans);
    for (const { id } of approvals) leftByTools.approvalIds.add(id);
    leftByTools.processes.push(...orphans);
    return true;
  };
  /** A new server clears up everything, which would hide what this one has overlooked. */
  const judgeToolKills = async () => {
    for (const { command } of await outlasting(leftByTools.processes.splice(0)))
      person.surprises.push(`A process outlived its killed tool: ${command}`);
    const signal = AbortSignal.timeout(WITHDRAWAL_MS);
    const isLeft = () => person.waitingApprovals.some(({ id }) => leftByTools.approvalIds.has(id));
    while (isLeft() && !signal.aborted)
      await once(person.events, 'change', { signal }).catch(() => undefined);
    if (isLeft()) person.surprises.push('An approval outlived its killed tool.');
    leftByTools.approvalIds.clear();
  };
  return {
    async 'kill the server'() {
      await judgeToolKills();
      const serverPid = await band.serverPid();
      const running = processesOf(band);
      const server = running.find(({ pid }) => pid === serverPid);
      if (!server) return false;
      kill(server);
      person.neverAnswer(person.waitingApprovals);
      doomed.push(...running.filter(({ session, parent }) => session !== undefined || parent === serverPid));
      return true;
    },
    'kill Claude Code': () => killTool('Architect'),
    'kill Codex': () => killTool('Engineer'),
    'kill a tool that waits for an approval'() {
      const approval = person.waitingApprovals.at(-1);
      return approval !== undefined && killTool(approval.agent.name);
    },
    "cut the editor's socket"() {
      person.client?.close();
      return person.client !== undefined;
    },
  };
}

export function hubInjuries(hub: SharedHub, network: FaultyNetwork): Record<string, Injury> {
  return {
    async 'kill the hub'() {
      await hub.replicas[0]!.restart();
      return true;
    },
    async "cut the hub's sockets"(draw) {
      network.goDown();
      await delay(draw);
      network.restore();
      return true;
    },
    async "lose the hub's answer to a write"() {
      const write = /^(POST|PUT|PATCH) /;
      network.failNext(write, 'cut-after');
      await network.nextRequest(write);
      return true;
    },
  };
}
