/** What a window should bring to the person's notice. The server chooses the window, and applies the settings. */
import * as z from 'zod';
import { defineNotification } from './define.ts';

/** Window to server, once `host/open` has been answered and whenever either changes. */
export const hostAttention = defineNotification(
  'host/attention',
  z.object({
    focused: z.boolean(),
    /** The room that the window has on screen. */
    roomId: z.string().nullable(),
  }),
);

/** `text` is one line of plain text with no id in it, and comes in part from a model. */
export const Alert = z.discriminatedUnion('type', [
  /** Only to the room's host, unless that has the focus and the room on screen. */
  z.object({ type: z.literal('approval'), roomId: z.string(), text: z.string(), approvalId: z.string() }),
  /** Only to the window that had the focus last, unless that has the room on screen. Bursts are thinned out. */
  z.object({ type: z.literal('mention'), roomId: z.string(), text: z.string(), sequence: z.number() }),
  /** Once, to the next window on the folder, after a window or the server ended while an approval waited. */
  z.object({ type: z.literal('interrupted'), roomId: z.string(), text: z.string() }),
  /** To the room's host, unless that has the focus and the room on screen: a stall, a budget reached, a message given up, or unverified work. */
  z.object({ type: z.literal('attention'), roomId: z.string(), text: z.string() }),
]);
export type Alert = z.infer<typeof Alert>;

/** Server to one window. It can arrive before the answer to `host/open`. */
export const hostAlert = defineNotification('host/alert', Alert);
