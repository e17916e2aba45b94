/** Messages about the spelling of a draft. Nothing in them is logged or stored. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

/** A draft past either limit is left wholly unmarked. Characters are UTF-16 units. */
export const spellingLimits = { lines: 512, characters: 20_000 } as const;

/** `start` and `length` count UTF-16 units, and `word` is exactly that part of the text. */
export const Misspelling = z.object({ start: z.number(), length: z.number(), word: z.string() });
export type Misspelling = z.infer<typeof Misspelling>;

/** A client with several composers tells them apart by any id. A composer is open from its first request. */
const FromComposer = z.object({ composerId: z.string().max(100).default('') });

/** Client to server. Waits for the checker to start. The list is empty with no checker, or with the setting off. */
export const checkSpelling = defineRequest(
  'spelling/check',
  FromComposer.extend({
    text: z.string(),
    /** Who can be mentioned. Only a name of several words needs it: the word after an `@` is never checked. */
    names: z.array(z.string().max(200)).max(1000).default([]),
  }),
  z.object({ misspellings: z.array(Misspelling) }),
);

/** Client to server. The likeliest replacement comes first. */
export const suggestSpelling = defineRequest(
  'spelling/suggest',
  FromComposer.extend({ word: z.string() }),
  z.object({ suggestions: z.array(z.string()) }),
);

/** Client to server. The checker ends with the last composer. A client that drops closes all of its own. */
export const closeSpelling = defineRequest('spelling/close', FromComposer, z.null());

/** Server to each client with an open composer: `spelling.typoDetection` was toggled, so check again. */
export const spellingChanged = defineNotification('spelling/changed', z.object({ enabled: z.boolean() }));
