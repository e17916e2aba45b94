/**
 * The flags that a person may add to each tool's command line. A flag is here only if, with any value that
 * passes, it cannot undo Band's own flags, the permission ladder, the room tools, the role or the session.
 */
import type { Harness } from '../../protocol/vocabulary.ts';

export interface ReviewedFlag {
  /** Every spelling, the usual one first. */
  names: string[];
  /** What its one value is called. A switch has none. */
  takes?: string;
  repeats?: boolean;
  /** `expected` finishes the sentence "This flag takes …". */
  value?: { accepts(value: string): boolean; expected: string };
}

type ValueRule = NonNullable<ReviewedFlag['value']>;

/** The keys that `codex -c` may set. Most others reach the sandbox, the approvals or the instructions. */
export const codexKeys = [
  'model_auto_compact_token_limit',
  'model_context_window',
  'model_provider',
  'model_reasoning_summary',
  'model_verbosity',
  'project_doc_fallback_filenames',
  'project_doc_max_bytes',
  'service_tier',
  'tool_output_token_limit',
];

/** Safe either way. */
export const codexFeatures = [
  'enable_request_compression',
  'fast_mode',
  'prevent_idle_sleep',
  'shell_snapshot',
  'view_image',
];

/** These act outside the sandbox or between turns, so they can only be switched off. */
export const codexFeaturesToDisable = [
  'apps',
  'browser_use',
  'computer_use',
  'image_generation',
  'memories',
  'plugins',
];

const amount: ValueRule = {
  accepts: (value) => /^\d*\.?\d+$/.test(value) && Number(value) > 0,
  expected: 'a number above zero',
};

const codexSetting: ValueRule = {
  accepts: (value) => codexKeys.some((key) => value.startsWith(`${key}=`) && value !== `${key}=`),
  expected: `key=value, where the key is one of ${codexKeys.join(', ')}`,
};

/** For a list of tools or servers to take away, each with an optional `(pattern)`. */
const sparesBand: ValueRule = {
  accepts: (value) =>
    !value
      .replace(/\([^)]*\)/g, ' ')
      .split(/[\s,]+/)
      .some((name) =>
        /^((mcp__|mcp:)?band($|[-_/(])|(builtin:)?skill($|\()|(?!mcp__[^*]+__).*\*)/i.test(name),
      ),
  expected: "names other than Band's room tools and the skill tool, and no wildcard that could match those",
};

/** Band finds the commands that an agent left running by this variable. */
const sparesMarker: ValueRule = {
  accepts: (value) => !/BAND_SESSION/i.test(value),
  expected: 'names of variables other than BAND_SESSION',
};

export const reviewedFlags: Record<Harness, ReviewedFlag[]> = {
  'claude-code': [
    { names: ['--autocompact'], takes: 'auto|tokens' },
    { names: ['--betas'], takes: 'beta', repeats: true },
    { names: ['--debug-file'], takes: 'path' },
    { names: ['--disallowed-tools', '--disallowedTools'], takes: 'tools', repeats: true, value: sparesBand },
    { names: ['--exclude-dynamic-system-prompt-sections'] },
    { names: ['--fallback-model'], takes: 'model' },
    { names: ['--max-budget-usd'], takes: 'amount', value: amount },
    { names: ['--no-chrome'] },
  ],
  codex: [
    { names: ['--config', '-c'], takes: 'key=value', repeats: true, value: codexSetting },
    {
      names: ['--disable'],
      takes: 'feature',
      repeats: true,
      value: oneOf([...codexFeatures, ...codexFeaturesToDisable].sort()),
    },
    { names: ['--enable'], takes: 'feature', repeats: true, value: oneOf(codexFeatures) },
    { names: ['--strict-config'] },
  ],
  copilot: [
    { names: ['--auto-tier'], takes: 'preference' },
    { names: ['--context'], takes: 'tier' },
    { names: ['--deny-tool'], takes: 'tools', repeats: true, value: sparesBand },
    { names: ['--deny-url'], takes: 'urls', repeats: true },
    { names: ['--disable-builtin-mcps'] },
    { names: ['--disable-client-telemetry'] },
    { names: ['--disable-mcp-server'], takes: 'name', repeats: true, value: sparesBand },
    { names: ['--excluded-tools'], takes: 'tools', repeats: true, value: sparesBand },
    { names: ['--log-dir'], takes: 'directory' },
    { names: ['--log-level'], takes: 'level' },
    { names: ['--max-ai-credits'], takes: 'credits', value: amount },
    { names: ['--no-experimental'] },
    { names: ['--secret-env-vars'], takes: 'names', repeats: true, value: sparesMarker },
  ],
  omp: [
    { names: ['--no-extensions'] },
    { names: ['--no-lsp'] },
    { names: ['--no-prewalk'] },
    { names: ['--no-pty'] },
    { names: ['--no-rules'] },
    { names: ['--no-title'] },
    { names: ['--plan'], takes: 'model' },
    { names: ['--service-tier'], takes: 'tier' },
    { names: ['--slow'], takes: 'model' },
    { names: ['--smol'], takes: 'model' },
  ],
  opencode: [],
};

function oneOf(values: string[]): ValueRule {
  return { accepts: (value) => values.includes(value), expected: `one of ${values.join(', ')}` };
}
