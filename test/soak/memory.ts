/** One server, one room and the same three tool processes, turn after turn, with the server's memory read along the way. */
import assert from 'node:assert/strict';
import {
  answerApproval,
  createRoom,
  openRoom,
  roomEvent,
  sendMessage,
  waitForRoom,
} from '../../server/protocol/index.ts';
import { median, using } from '../bench/measuring.ts';
import { createBand } from '../rig/band.ts';
import { openWindow } from '../rig/team.ts';
import { jobsAt, line, setUpConversation } from './conversation.ts';
import { startMeasuredServer } from './measured-server.ts';

/** A turn that may write costs several git processes, so most turns are between agents that only read. */
const CONSULTATIONS = 20;
const TURNS_PER_JOB = 3 + 2 * CONSULTATIONS;
const SAMPLES = 25;
const MEBIBYTE = 1024 * 1024;
const ALLOWED_HEAP_MEBIBYTES = 1.5;
const ALLOWED_RESIDENT_MEBIBYTES = 20;

/** In mebibytes. `heap` includes buffers. */
export interface Sample {
  turns: number;
  heap: number;
  resident: number;
}

export function measureMemory(turns: number, report: (text: string) => void): Promise<Sample[]> {
  return using(createBand(), async (band) => {
    const server = await startMeasuredServer(band);
    const { client } = await openWindow(band);
    await setUpConversation(band, client, {
      personName: 'user',
      commandFor: (job) => `echo ${job} > ${band.root}/job.txt`,
      consultations: CONSULTATIONS,
      compactEveryTurns: 30,
    });
    let finished = 0;
    client.on(roomEvent, ({ event }) => {
      if (event.type !== 'entry') return;
      const { entry } = event;
      if (entry.type === 'message') finished = Math.max(finished, ...jobsAt('finished', entry.text));
      if (entry.type === 'approval' && !entry.approval.ending)
        void client.request(answerApproval, { approvalId: entry.id, answer: { decision: 'allow' } });
    });

    const { room } = await client.request(createRoom, {
      text: line(1, 'wanted'),
      maxIdleHops: TURNS_PER_JOB,
    });
    await client.request(openRoom, { roomId: room.id });
    const jobs = Math.ceil(turns / TURNS_PER_JOB);
    const samples: Sample[] = [];
    for (let job = 1; job <= jobs; job++) {
      if (job > 1) await client.request(sendMessage, { roomId: room.id, text: line(job, 'wanted') });
      const { status, detail, cost } = await client.request(waitForRoom, { roomId: room.id, since: 0 });
      assert.deepEqual([status, finished], ['finished', job], `Job ${job} came to rest ${status}. ${detail}`);
      band.model.requests.length = 0;
      if (job < (jobs * (samples.length + 1)) / SAMPLES) continue;
      const { heapUsed, external, rss } = await server.measure();
      const sample = { turns: cost.turns!, heap: (heapUsed + external) / MEBIBYTE, resident: rss / MEBIBYTE };
      samples.push(sample);
      report(
        `${sample.turns} turns: heap ${sample.heap.toFixed(2)} MiB, RSS ${sample.resident.toFixed(1)} MiB`,
      );
    }
    return samples;
  });
}

/** Compares the last fifth of the run with the second. In the first, code is still being loaded and compiled. */
export function findGrowth(samples: Sample[]): string[] {
  const fifth = Math.floor(samples.length / 5);
  const allowances = [
    ['heap', ALLOWED_HEAP_MEBIBYTES],
    ['resident', ALLOWED_RESIDENT_MEBIBYTES],
  ] as const;
  return allowances.flatMap(([kind, allowed]) => {
    const sizes = samples.map((sample) => sample[kind]);
    const growth = median(sizes.slice(-fifth)) - median(sizes.slice(fifth, 2 * fifth));
    return growth > allowed
      ? `The ${kind} memory grew by ${growth.toFixed(2)} MiB; ${allowed} is allowed.`
      : [];
  });
}
