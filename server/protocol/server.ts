/** Messages about the server itself, its settings and the coding tools that it can find. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';
import { Build } from './launch.ts';
import { ToolReport } from './tool-report.ts';

export const PROTOCOL_VERSION = 1;

/** Found at `capabilities.experimental.band` in the answer to `initialize`. */
export const BandCapabilities = z.object({
  protocolVersion: z.number(),
  build: Build,
  /**
   * `rooms` is always offered; `team` adds agents, hosting, approvals and settings. The hub decides the rest: `files`,
   * `tasks`, `search`, `room-settings` (rename, archive), `executions` (Stop and Play elsewhere), `connect` and `people`.
   */
  features: z.array(z.string()),
});
export type BandCapabilities = z.infer<typeof BandCapabilities>;

/** Client to server, before anything else. Tools are found, and started, with these variables. */
export const clientEnvironment = defineNotification(
  'client/environment',
  z.object({ variables: z.record(z.string(), z.string()) }),
);

export const ServerStatus = z.object({
  pid: z.number(),
  build: Build,
  home: z.string(),
  hubUrl: z.string(),
  clients: z.number(),
  sessions: z.number(),
});
export type ServerStatus = z.infer<typeof ServerStatus>;

/** Client to server. Works before `initialize` too. */
export const serverStatus = defineRequest('server/status', z.object({}), ServerStatus);

/** Client to server. Stops every session, answers, then exits. With `onlyIfIdle`, may refuse as `busy`. */
export const stopServer = defineRequest(
  'server/stop',
  z.object({ onlyIfIdle: z.boolean().default(false) }),
  z.null(),
);

/** Server to watching clients: a line for the person's log, such as why an agent did not start. */
export const serverLog = defineNotification('server/log', z.object({ line: z.string() }));

/** Client to server. From now on, sends `room/changed`, `room/removed`, `agent/changed`, `approval/changed` and `server/log`. */
export const watchServer = defineRequest('server/watch', z.object({}), z.null());

export const Diagnosis = z.object({
  tools: z.array(ToolReport),
  /** Everything else that a team needs, such as git and readable settings. */
  checks: z.array(
    z.object({
      name: z.string(),
      ok: z.boolean(),
      detail: z.string(),
      /** `off` marks a feature that Band works without, so `ok` stays true. `detail` says how to turn it on. */
      state: z.enum(['on', 'off']).optional(),
    }),
  ),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

/** Client to server. Starts each tool briefly; makes no model request. */
export const diagnose = defineRequest('server/diagnose', z.object({}), Diagnosis);

export const Setting = z.object({
  key: z.string(),
  /** Null when it is not set and has no default. */
  value: z.union([z.string(), z.number(), z.boolean(), z.null()]),
  description: z.string(),
});
export type Setting = z.infer<typeof Setting>;

/** Client to server. Every setting, or those at or below a dotted `key`. */
export const getSettings = defineRequest(
  'settings/get',
  z.object({ key: z.string().optional() }),
  z.object({ settings: z.array(Setting) }),
);

/** Client to server. Text is converted to the setting's type; null restores the default. */
export const setSetting = defineRequest(
  'settings/set',
  z.object({ key: z.string(), value: Setting.shape.value }),
  Setting,
);
