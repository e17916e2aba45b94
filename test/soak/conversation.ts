/**
 * An endless conversation of numbered jobs: the person asks, the Architect hands over, the Engineer
 * builds and the Architect reports. The model answers whatever it is handed, however often, so a message that Band
 * delivers or stores twice shows twice in the room.
 */
import { addAgent, type BandClient } from '../../client/sdk/index.ts';
import type { Band } from '../rig/band.ts';
import { roomTool, runCommand, say, withUsage, type Reply, type Responder } from '../rig/model/steps.ts';
import { architect, ARCHITECT, consultant, CONSULTANT, engineer, ENGINEER } from '../rig/team.ts';

export const stages = ['wanted', 'assigned', 'begun', 'built', 'finished'] as const;
export type Stage = (typeof stages)[number];

/** Near the context window, so that the tool compacts. */
const FULL_CONTEXT_TOKENS = 990_000;

export interface ConversationOptions {
  personName: string;
  /** What the Engineer runs for a job. It needs an approval. */
  commandFor(job: number): string;
  /** Whether the Architect runs it too. With two writers, each works in a worktree. */
  bothRun?: boolean;
  /** How often the Architect asks a Consultant before it hands a job over. */
  consultations?: number;
  compactEveryTurns?: number;
}

export const line = (job: number, stage: Stage) => `Job ${job} is ${stage}.`;

export function jobsAt(stage: Stage, text: string): number[] {
  return [...text.matchAll(new RegExp(`Job (\\d+) is ${stage}\\.`, 'g'))].map((match) => Number(match[1]));
}

export async function setUpConversation(band: Band, client: BandClient, options: ConversationOptions) {
  const { personName, bothRun = false, consultations = 0 } = options;
  const command = (job: number) => runCommand(options.commandFor(job));
  const consultOrAssign = (job: number, answers: number): Work =>
    answers < consultations
      ? { steps: [], closing: `@Consultant Look at job ${job}, part ${answers + 1}.` }
      : { steps: [], closing: `@Engineer ${line(job, 'assigned')}` };

  await client.request(addAgent, { ...architect, permission: bothRun ? 'ask' : 'read-only' });
  band.model.respond(
    ARCHITECT,
    respondWith(options, (text) => [
      ...jobsAt('wanted', text).map((job) => consultOrAssign(job, 0)),
      ...partsIn(text).map(({ job, part }) => consultOrAssign(job, part)),
      ...jobsAt('built', text).map((job) => ({
        steps: bothRun ? [command(job)] : [],
        closing: `@${personName} ${line(job, 'finished')}`,
      })),
    ]),
  );

  await client.request(addAgent, engineer);
  band.model.respond(
    ENGINEER,
    respondWith(options, (text) =>
      jobsAt('assigned', text).map((job) => ({
        steps: [
          roomTool('send_message', { content: line(job, 'begun'), mentions: [personName] }),
          command(job),
        ],
        closing: `@Architect ${line(job, 'built')}`,
      })),
    ),
  );

  if (consultations === 0) return;
  await client.request(addAgent, { ...consultant, harness: 'codex' });
  band.model.respond(
    CONSULTANT,
    respondWith(options, (text) =>
      partsIn(text).map(({ job, part }) => ({
        steps: [],
        closing: `@Architect I like job ${job}, part ${part}.`,
      })),
    ),
  );
}

function partsIn(text: string) {
  return [...text.matchAll(/job (\d+), part (\d+)\./g)].map(([, job, part]) => ({
    job: Number(job),
    part: Number(part),
  }));
}

interface Work {
  steps: Reply[];
  closing: string;
}

function respondWith(
  { compactEveryTurns }: ConversationOptions,
  workFor: (text: string) => Work[],
): Responder {
  const promptsRead = new Set<string>();
  let work: Work[] = [];
  let turns = 0;
  return ({ latestInput }) => {
    // The messages of one prompt share a suffix. A resumed or compacted conversation may show old prompts again.
    const messages = [...latestInput.matchAll(/<band-message-(\w+) ([^>]*)>\n([^]*?)\n<\/band-message-\1>/g)];
    for (const suffix of new Set(messages.map((match) => match[1]!))) {
      if (promptsRead.has(suffix)) continue;
      promptsRead.add(suffix);
      const prompt = messages.filter((match) => match[1] === suffix);
      if (prompt.some((match) => match[2]!.includes('repeat="true"'))) work = [];
      work.push(...prompt.flatMap((match) => workFor(match[3]!)));
    }
    const step = work.find(({ steps }) => steps.length > 0)?.steps.shift();
    if (step) return step;
    const closings = work.splice(0).map(({ closing }) => closing);
    const reply = say(closings.join('\n') || 'I have nothing to add.');
    const isFull = compactEveryTurns !== undefined && ++turns % compactEveryTurns === 0;
    return isFull ? withUsage(reply, { inputTokens: FULL_CONTEXT_TOKENS }) : reply;
  };
}
