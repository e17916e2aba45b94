/** The ways in which a fault run hurts Band. Each returns once the outage, if it has a length, is over. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Band } from '../rig/band.ts';
import type { FaultyNetwork } from '../rig/faulty-network.ts';
import type { SharedHub } from '../rig/shared-hub.ts';
import type { Person } from './person.ts';
import { kill, processesOf, type SeenProcess } from './processes.ts';

export interface Scene {
  band: Band;
  person: Person;
  /** Processes that a kill has left with no purpose. Band must end them. */
  doomed: SeenProcess[];
}

/** `draw` is a number from the seed, below `LARGEST_DRAW`. False when there was nothing to hurt at this moment. */
export type Injury = (draw: number) => boolean | Promise<boolean>;
export const LARGEST_DRAW = 1000;

export function localInjuries({ band, person, doomed }: Scene): Record<string, Injury> {
  const killTool = (program: RegExp, agentName: string) => async () => {
    const serverPid = await band.serverPid();
    const running = processesOf(band);
    const tool = running.find(
      ({ parent, session, command }) => parent === serverPid && session && program.test(command),
    );
    if (!tool) return false;
    kill(tool);
    person.neverAnswer(person.waitingApprovals.filter(({ agent }) => agent.name === agentName));
    doomed.push(...running.filter(({ session }) => session === tool.session));
    return true;
  };
  return {
    async 'kill the server'() {
      const serverPid = await band.serverPid();
      const running = processesOf(band);
      const server = running.find(({ pid }) => pid === serverPid);
      if (!server) return false;
      kill(server);
      person.neverAnswer(person.waitingApprovals);
      doomed.push(...running.filter(({ session, parent }) => session !== undefined || parent === serverPid));
      return true;
    },
    'kill Claude Code': killTool(/claude.* stream-json/, 'Architect'),
    'kill Codex': killTool(/codex.* app-server/, 'Engineer'),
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
    "lose the hub's answer to a write"() {
      network.failNext(/^(POST|PUT|PATCH) /, 'cut-after');
      return true;
    },
  };
}
