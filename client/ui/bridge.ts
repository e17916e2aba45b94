/** The messages between the app and the extension host, declared once for both. No DOM, no Node. */
import * as z from 'zod';
import type { RefusalReason } from '../../server/protocol/index.ts';

/** Why a window cannot host agents. */
export type Obstacle = 'no-folder' | 'multi-root' | 'virtual' | 'untrusted';

/** `editor` can open files and diffs, shows alerts itself, and has an Output channel. A browser has none of that. */
export type Ability = 'editor';

/** The state of the window's connection to the server. */
export type Link =
  | { state: 'blocked'; obstacle: Obstacle }
  | { state: 'connecting' }
  | { state: 'connected'; hostId: string; folder: string; abilities: Ability[] }
  | { state: 'disconnected'; message: string };

/** What the app can ask of the window around it. */
export const WindowAction = z.enum(['reconnect', 'show-output', 'open-folder', 'manage-trust']);
export type WindowAction = z.infer<typeof WindowAction>;

export const AppMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('request'), id: z.string(), method: z.string(), params: z.looseObject({}) }),
  z.object({ type: z.literal('action'), action: WindowAction }),
]);
export type AppMessage = z.infer<typeof AppMessage>;

export type WindowMessage =
  | { type: 'link'; link: Link }
  | { type: 'result'; id: string; result: unknown }
  | { type: 'error'; id: string; message: string; reason?: RefusalReason }
  | { type: 'notification'; method: string; params: unknown };
