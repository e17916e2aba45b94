/** The parts of Codex's app-server messages that Band reads. Unknown fields and values pass, as Codex keeps adding them. */
import * as z from 'zod';

const optionalText = z.string().nullish();

export const RequestId = z.union([z.string(), z.number()]);
export type RequestId = z.infer<typeof RequestId>;

export const Envelope = z.object({
  id: RequestId.nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number().optional(), message: z.string() }).nullish(),
});

export const ThreadScoped = z.object({ threadId: z.string() });
export const Ignored = z.unknown();

export const Initialized = z.object({ userAgent: optionalText });
export const Account = z.object({
  account: z.unknown().optional(),
  requiresOpenaiAuth: z.boolean().nullish(),
});

export const Model = z.object({
  model: z.string(),
  displayName: optionalText,
  hidden: z.boolean().nullish(),
  isDefault: z.boolean().nullish(),
  defaultReasoningEffort: optionalText,
  supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })).catch([]),
});
export type Model = z.infer<typeof Model>;
export const ModelPage = z.object({ data: z.array(Model), nextCursor: optionalText });

/** The person's own Codex configuration. */
export const OwnConfig = z.object({
  model: optionalText,
  model_reasoning_effort: optionalText,
  web_search: optionalText.catch(undefined),
  mcp_servers: z.record(z.string(), z.unknown()).nullish(),
});
export type OwnConfig = z.infer<typeof OwnConfig>;
export const ConfigRead = z.object({ config: OwnConfig });

const Skill = z.object({
  name: z.string(),
  description: z.string().catch(''),
  scope: optionalText,
  enabled: z.boolean().nullish(),
});
export const SkillList = z.object({ data: z.array(z.object({ skills: z.array(Skill) })) });

export const ServerStartup = z.object({
  name: z.string(),
  status: z.string(),
  error: optionalText,
  failureReason: optionalText,
});

export const ThreadOpened = z.object({
  thread: z.object({ id: z.string() }),
  model: z.string(),
  sandbox: z.object({ type: z.string() }),
});
export type ThreadOpened = z.infer<typeof ThreadOpened>;

export const TurnError = z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() });
export type TurnError = z.infer<typeof TurnError>;

/** An ending is never dropped for being malformed: the turn would hang. */
export const TurnState = z.object({
  id: z.string(),
  status: z.string().catch('failed'),
  error: TurnError.nullish().catch(undefined),
});
export type TurnState = z.infer<typeof TurnState>;
export const TurnNotice = z.object({ turn: TurnState });

export const Tokens = z.object({
  inputTokens: z.number().catch(0),
  cachedInputTokens: z.number().catch(0),
  outputTokens: z.number().catch(0),
});
export type Tokens = z.infer<typeof Tokens>;
export const TokenNotice = z.object({
  turnId: optionalText,
  tokenUsage: z.object({ total: Tokens, last: Tokens }),
});

export const ResponseNotice = z.object({ usage: Tokens });

export const TextDelta = z.object({ itemId: z.string(), delta: z.string() });
export const RequestResolved = z.object({ requestId: RequestId });

export const PatchChange = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: optionalText }),
  diff: z.string(),
});
export type PatchChange = z.infer<typeof PatchChange>;

const AsyncQuestion = z.object({ title: z.string(), options: z.array(z.string()).nullish() });
export type AsyncQuestion = z.infer<typeof AsyncQuestion>;

const item = z.object({ id: z.string(), status: optionalText });
export const Item = z.discriminatedUnion('type', [
  item.extend({ type: z.literal('userMessage'), clientId: optionalText }),
  item.extend({
    type: z.literal('agentMessage'),
    text: z.string(),
    questions: z.array(AsyncQuestion).nullish(),
  }),
  item.extend({ type: z.literal(['reasoning', 'contextCompaction', 'sleep']) }),
  item.extend({
    type: z.literal('commandExecution'),
    command: z.string(),
    commandActions: z.array(z.object({ type: z.string(), path: optionalText })).catch([]),
    aggregatedOutput: optionalText,
    exitCode: z.number().nullish(),
  }),
  item.extend({ type: z.literal('fileChange'), changes: z.array(PatchChange) }),
  item.extend({
    type: z.literal('mcpToolCall'),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().optional(),
    result: z.object({ content: z.array(z.object({ text: optionalText })).catch([]) }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  item.extend({ type: z.literal('webSearch'), query: optionalText }),
  item.extend({ type: z.literal(['imageView', 'imageGeneration']), path: optionalText }),
]);
export type Item = z.infer<typeof Item>;
export const ItemNotice = z.object({ item: Item });

/** A tool call as the model made it, or the answer that the model was given. */
export const RawItem = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('function_call'),
    call_id: z.string(),
    name: z.string(),
    namespace: optionalText,
    arguments: z.string(),
  }),
  z.object({
    type: z.literal('custom_tool_call'),
    call_id: z.string(),
    name: z.string(),
    namespace: optionalText,
    input: z.string(),
  }),
  z.object({
    type: z.literal(['function_call_output', 'custom_tool_call_output']),
    call_id: z.string(),
    output: z.union([z.string(), z.array(z.object({ text: optionalText }))]),
  }),
]);
export type RawItem = z.infer<typeof RawItem>;
export const RawItemNotice = z.object({ item: RawItem });

export const CommandApproval = z.object({
  kind: z.enum(['command', 'humanCommand']).optional(),
  command: z.string(),
  cwd: optionalText,
  reason: optionalText,
});
/** Codex asks for an MCP tool call with a form that has no fields. */
export const ToolCallApproval = z.object({
  serverName: z.string(),
  message: z.string(),
  _meta: z.object({ codex_approval_kind: z.literal('mcp_tool_call'), tool_params: z.unknown().optional() }),
});
export const PatchApproval = z.object({ itemId: z.string(), reason: optionalText });
export const PermissionsApproval = z.object({ permissions: z.unknown() });
export const QuestionsAsked = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: optionalText })).nullish(),
    }),
  ),
});
