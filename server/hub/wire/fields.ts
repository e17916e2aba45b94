/** The choices and the checked fields that several wire shapes share. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { count } from '../../protocol/wording.ts';

export const PUBLISHED_API = '/api/v1';
export const TEAM_API = '/api/team/v1';
export const SOCKET_PATH = `${PUBLISHED_API}/socket/websocket`;
export const OPENAPI_PATH = '/api/openapi.json';
export const LARGEST_PAGE = 100;

export const MemberType = z.enum(['User', 'Agent']);

/** A participant's standing in a room. The wire calls it `role`, which for us is what an agent does. */
export const Rank = z.enum(['owner', 'admin', 'member']);
export type Rank = z.infer<typeof Rank>;

export const EventType = z.enum(['tool_call', 'tool_result', 'thought', 'error', 'task', 'attention']);
export const MessageType = z.enum(['text', ...EventType.options]);
export type MessageType = z.infer<typeof MessageType>;

export const TOOL_EVENTS: MessageType[] = ['tool_call', 'tool_result'];

export const ReceiptState = z.enum(['waiting', 'in-turn', 'done', 'failed']);
export type ReceiptState = z.infer<typeof ReceiptState>;

export const PauseReason = z.enum(['idle-hops', 'no-progress']);
export type PauseReason = z.infer<typeof PauseReason>;

export const AgentState = z.enum([
  'stopped',
  'starting',
  'idle',
  'working',
  'needs-approval',
  'paused',
  'failed',
]);
export type AgentState = z.infer<typeof AgentState>;

export const ControlMode = z.enum(['interrupt', 'stop', 'play']);
export type ControlMode = z.infer<typeof ControlMode>;

export const TaskState = z.enum(['active', 'cancelled', 'superseded', 'archived']);
export type TaskState = z.infer<typeof TaskState>;

export const WorkStatus = z.enum(['pending', 'in_progress', 'blocked', 'in_review', 'failed', 'completed']);
export type WorkStatus = z.infer<typeof WorkStatus>;

export const Id = z.string().min(1).max(200).overwrite(storable);

/** SQLite cuts a text column at NUL and PostgreSQL refuses it; neither can hold half a surrogate pair. */
export function storable(text: string): string {
  return text.replaceAll('\0', '\uFFFD').replace(/\p{Surrogate}/gu, '\uFFFD');
}

export function prose(longest: number): z.ZodString {
  return z.string().max(longest, tooLong(longest)).overwrite(storable);
}

function line(longest: number): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, 'must not be blank')
    .max(longest, tooLong(longest))
    .regex(/^[^\p{Cc}\p{Zl}\p{Zp}\p{Surrogate}]*$/u, 'must be one line with no control characters');
}

export function tooLong(longest: number): string {
  return `is over the limit of ${count(longest)} characters`;
}

export const MemberName = line(64);
/** Opaque to the hub, and too plain to hold a path. */
export const TeamKey = z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, - or _');
export const Description = prose(2000);
export const Title = line(120);
export const TaskSubject = prose(1000).trim().min(1, 'must not be blank');
export const TaskText = prose(limits.messageCharacters);
export const IdempotencyKey = prose(512).min(1);
export const MaxIdleHops = z.int().min(1).max(1_000_000);

/** Cut and not refused: a failure must be recorded however much the tool had to say. */
export const FailureReason = z.string().overwrite((reason) => storable(reason.slice(0, 16_384)));
