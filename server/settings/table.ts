/** Declares every setting once: its key, type, default and description. To add one, add a row to `Settings`. */
import * as z from 'zod';
import { Harness, harnessCommands, harnessTitles } from '../protocol/vocabulary.ts';

/** People type `yes` or "30" as readily as `true` or 30, so each type also takes its value as text. */
const flag = z.preprocess(
  (value) => (typeof value === 'string' ? (z.stringbool().safeParse(value.trim()).data ?? value) : value),
  z.boolean({ error: 'true or false' }),
);

const asNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;

const positiveCount = z.preprocess(asNumber, z.int({ error: 'a whole number, 1 or more' }).min(1));

const dollars = z.preprocess(asNumber, z.number({ error: 'a number of dollars above 0' }).positive());

const seconds = z.preprocess(
  asNumber,
  z.number({ error: 'a number of seconds from 0 to 86400' }).min(0).max(86_400),
);

const text = z
  .string({ error: 'text in double quotes' })
  .trim()
  .max(4096, 'at most 4,096 characters long')
  // "C:\tools\node.exe" is valid JSON, but holds a tab and a line break.
  .regex(/^\P{Cc}*$/u, 'one line of text (in the file, write each \\ of a path as \\\\)');

/** Also by a tool's title or command, in any letter case. */
const harnessName = z.preprocess(
  (value) =>
    Harness.options.find((one) =>
      [one, harnessTitles[one], harnessCommands[one]].some(
        (name) => typeof value === 'string' && comparable(name) === comparable(value),
      ),
    ) ?? value,
  z.enum(Harness.options, { error: `one of ${Harness.options.join(', ')}` }),
);

function codingAgent(harness: Harness): z.ZodObject<Record<'command' | 'model', z.ZodOptional<z.ZodString>>> {
  const title = harnessTitles[harness];
  return z.object({
    command: text
      .optional()
      .describe(`The path or name of the ${title} program. Unset, Band searches for it.`),
    model: text.optional().describe(`The model for ${title} agents that name none. Unset, ${title} chooses.`),
  });
}

export const Settings = z.object({
  codingAgents: z.object({
    'claude-code': codingAgent('claude-code').extend({
      executablePath: text
        .optional()
        .describe(
          'The path of the Claude Code program. When it is set, Band takes it in place of the command.',
        ),
      maxTurns: positiveCount
        .default(50)
        .describe('How many model requests Claude Code may make in one turn before it pauses.'),
    }),
    codex: codingAgent('codex'),
    copilot: codingAgent('copilot'),
    omp: codingAgent('omp'),
    opencode: codingAgent('opencode'),
  } satisfies Record<Harness, unknown>),
  defaultCodingAgent: harnessName
    .optional()
    .describe("The tool for a new agent that names none, and for the first team's Architect."),
  agents: z.object({
    releaseIdleSeconds: seconds
      .default(900)
      .describe('How long an idle session keeps its process. It then resumes on its next message.'),
    preventIdleSleep: flag
      .default(false)
      .describe('Whether the machine is kept from going to sleep by itself while a session runs on it.'),
    keepRunning: flag
      .default(false)
      .describe("Whether an editor window's sessions go on after it closes, until they are stopped."),
    reloadGraceSeconds: seconds
      .default(30)
      .describe('How long sessions wait for a closed editor window to come back before they stop.'),
    stallSeconds: seconds
      .default(300)
      .describe('How long a turn may show no sign of work before you are told. With 0, you never are.'),
  }),
  checks: z.object({
    timeLimitSeconds: seconds.default(600).describe('How long one check may run before it fails.'),
    returns: positiveCount
      .default(3)
      .describe('How often failing work goes back to its author before it is left to you.'),
    answerSeconds: seconds
      .default(40)
      .describe("How long an agent's tool call waits for checks. After that, their result wakes the agent."),
  }),
  checkpoints: z.object({
    keepDays: positiveCount.default(14).describe("How many days a turn's changes can be shown and undone."),
  }),
  worktrees: z.object({
    enabled: flag
      .default(true)
      .describe(
        'Whether each writer gets a git worktree in a room that has several. If not, they share the folder.',
      ),
    setupSeconds: seconds.default(600).describe("How long a worktree's set-up command may run."),
  }),
  budgets: z.object({
    roomUsd: dollars.optional().describe('The dollars that a room with no budget of its own may spend.'),
    roomTokens: positiveCount
      .optional()
      .describe('The tokens that a room with no budget of its own may use.'),
    dailyUsd: dollars.optional().describe('The dollars that all rooms on this machine may spend in a day.'),
    dailyTokens: positiveCount
      .optional()
      .describe('The tokens that all rooms on this machine may use in a day.'),
  }),
  notifications: z.object({
    approvals: flag.default(true).describe('Whether the hosting window tells you of an approval that waits.'),
    mentions: flag.default(true).describe('Whether the window that you used last tells you of a mention.'),
    attention: flag
      .default(true)
      .describe(
        'Whether the hosting window tells you of a stall, a budget reached, a message given up, or unverified work.',
      ),
  }),
  spelling: z.object({
    typoDetection: flag
      .default(true)
      .describe("Whether the composer underlines misspellings, with the system's own checker."),
  }),
  toolReporting: z.object({
    enabled: flag
      .default(false)
      .describe(
        "Whether your agents' tool calls and results go to everyone in their rooms, with secrets redacted.",
      ),
  }),
  hub: z.object({
    fileTransfer: flag
      .default(true)
      .describe(
        "Whether the embedded hub takes uploads, from the server's next start. If not, attachments become local links.",
      ),
    allowRemoteWindows: flag
      .default(false)
      .describe(
        'Whether a remote window (Remote-SSH, WSL, a container, the web) may sign in through a browser and take agents over.',
      ),
  }),
  server: z.object({
    idleSeconds: seconds.default(5).describe('How long the server stays after its last client and agent.'),
  }),
});
export type Settings = z.infer<typeof Settings>;

export type SettingValue = string | number | boolean;

export interface Definition {
  key: string;
  description: string;
  schema: z.ZodType;
}

export const definitions: Definition[] = flatten(Settings, []);

export function findDefinition(key: string): Definition | undefined {
  return definitions.find((definition) => comparable(definition.key) === comparable(key));
}

/** The settings inside a group such as `agents`; none when `key` is not a group. */
export function definitionsBelow(key: string): Definition[] {
  return definitions.filter((definition) => comparable(definition.key).startsWith(`${comparable(key)}.`));
}

/** Null and empty text mean "not set" and give the default. `expected` completes "It must be …". */
export function convert({ schema }: Definition, given: unknown): { value?: SettingValue; expected?: string } {
  const unset = given === null || (typeof given === 'string' && given.trim() === '');
  const result = schema.safeParse(unset ? undefined : given);
  if (result.success) return { value: result.data as SettingValue | undefined };
  return { expected: result.error.issues[0]?.message ?? 'of another type' };
}

/** Builds the nested object from checked values by key. Each tool's `command` is the one to run. */
export function assemble(values: ReadonlyMap<string, SettingValue | undefined>): Settings {
  const build = (schema: z.ZodType, names: string[]): unknown => {
    if (!(schema instanceof z.ZodObject)) return values.get(names.join('.'));
    const fields = Object.entries<z.ZodType>(schema.shape).map(([name, field]) => [
      name,
      build(field, [...names, name]),
    ]);
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  };
  const settings = Settings.parse(build(Settings, []));
  const claudeCode = settings.codingAgents['claude-code'];
  if (claudeCode.executablePath) claudeCode.command = claudeCode.executablePath;
  for (const harness of Harness.options) {
    // The usual name, as the first launch records it, means the usual search and its advice on installing.
    const tool = settings.codingAgents[harness];
    if (tool.command === harnessCommands[harness]) delete tool.command;
  }
  return settings;
}

/** Letter case, `-`, `_`, spaces and the `band.` that VS Code puts first make no difference to a key. */
export function comparable(key: string): string {
  return key
    .toLowerCase()
    .replace(/[-_\s]/g, '')
    .replace(/^band\./, '');
}

function flatten(schema: z.ZodType, names: string[]): Definition[] {
  if (!(schema instanceof z.ZodObject))
    return [{ key: names.join('.'), description: schema.description ?? '', schema }];
  return Object.entries<z.ZodType>(schema.shape).flatMap(([name, field]) => flatten(field, [...names, name]));
}
