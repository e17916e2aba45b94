/** Unicode normalization in linear time, for text of any length. */

/** The two letters are Japanese sound marks, which decompose into combining ones. */
const ENDLESS_MARKS = /[\uff9e\uff9f\p{M}]{30}(?=[\uff9e\uff9f\p{M}])/gu;
const GRAPHEME_JOINER = '\u034f';

/** Sorting a run of marks is quadratic, so one that no language has is broken up, as Unicode's stream-safe form does. */
export function normalized(text: string, form: 'NFC' | 'NFKC' | 'NFKD' = 'NFC'): string {
  return text.replace(ENDLESS_MARKS, `$&${GRAPHEME_JOINER}`).normalize(form);
}
