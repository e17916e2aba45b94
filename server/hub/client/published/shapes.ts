/** What Band's published API promises of each answer, and no more. */
import * as z from 'zod';
import { MemberType, WorkStatus } from '../../wire/fields.ts';

/** A time with no zone is UTC, where `Date.parse` would take it as local. */
const Time = z
  .string()
  .transform((text) => Date.parse(/(Z|[+-]\d\d:?\d\d)$/i.test(text) ? text : `${text}Z`))
  .pipe(z.number());

export const Profile = z.object({
  id: z.string(),
  handle: z.string(),
  name: z.string().nullish(),
  first_name: z.string().nullish(),
  last_name: z.string().nullish(),
});

export const Agent = z.object({ id: z.string(), name: z.string(), description: z.string().nullish() });
export type Agent = z.infer<typeof Agent>;

export const Registration = z.object({ agent: Agent, credentials: z.object({ api_key: z.string() }) });

/** Also a peer, which has no `role`. */
export const Participant = Agent.extend({
  type: MemberType,
  handle: z.string().nullish(),
  role: z.string().nullish(),
});
export type Participant = z.infer<typeof Participant>;

export const Room = z.object({
  id: z.string(),
  title: z.string().nullish(),
  status: z.string().nullish(),
  inserted_at: Time,
});
export type Room = z.infer<typeof Room>;

const Mention = z.object({
  id: z.string(),
  name: z.string().nullish(),
  handle: z.string().nullish(),
  kind: z.string().nullish(),
});

const Delivery = z.object({
  status: z.string(),
  current_attempt: z.int().nullish(),
  attempts: z.array(z.object({ error: z.string().nullish() }).catch({})).catch([]),
});
export type Delivery = z.infer<typeof Delivery>;

export const Message = z.object({
  id: z.string(),
  content: z.string(),
  message_type: z.string(),
  sender_id: z.string(),
  sender_type: z.string(),
  sender_name: z.string().nullish(),
  // An event's metadata is whatever its sender chose.
  metadata: z
    .object({
      mentions: z.array(Mention).catch([]),
      delivery_status: z.record(z.string(), Delivery).catch({}),
    })
    .catch({ mentions: [], delivery_status: {} }),
  attachments: z
    .array(z.object({ id: z.string(), name: z.string(), content_type: z.string(), bytes: z.int() }))
    .catch([]),
  inserted_at: Time,
});
export type Message = z.infer<typeof Message>;

export const Attempt = z.object({ attempt_number: z.int() });

export const Task = z.object({
  id: z.string(),
  number: z.int(),
  subject: z.string(),
  detail: z.string().nullish(),
  state: z.string(),
  assignments: z.array(
    z.object({
      assignee: z.object({ id: z.string(), name: z.string() }),
      status: WorkStatus.catch('pending'),
      updated_at: Time,
    }),
  ),
  updated_at: Time,
});
export type Task = z.infer<typeof Task>;
