/** Checks a person's additional command-line arguments. No message repeats one, since messages reach logs. */
import { Refusal } from '../../protocol/refusal.ts';
import { harnessTitles, type Harness } from '../../protocol/vocabulary.ts';
import { reviewedFlags, type ReviewedFlag } from './flags.ts';

/** Together they stay well below the 32,767 characters of a Windows command line. */
const mostLines = 100;
const mostCharacters = 8000;

/** `takes` names the flag's one value, and is null for a switch. */
export function allowedFlags(harness: Harness): { flag: string; takes: string | null }[] {
  return reviewedFlags[harness].flatMap(({ names, takes }) =>
    names.map((flag) => ({ flag, takes: takes ?? null })),
  );
}

/** Each word is one argument. Throws a `Refusal` for the first fault. */
export function checkExtraArguments(harness: Harness, words: string[]): void {
  if (words.length === 0) return;
  const flags = reviewedFlags[harness];
  if (flags.length === 0) {
    throw new Refusal(
      'invalid-input',
      `${harnessTitles[harness]} takes no additional CLI arguments. Remove them.`,
    );
  }
  if (words.length > mostLines || words.join('').length > mostCharacters) {
    throw new Refusal(
      'invalid-input',
      `The additional CLI arguments can have at most ${mostLines} lines and ${mostCharacters} characters. Remove some.`,
    );
  }
  const unprintable = words.findIndex((word) => /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(word));
  if (unprintable >= 0)
    throw refusal(harness, unprintable, 'holds a line break or a control character. Take it out.');

  const seen = new Set<ReviewedFlag>();
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    const [name, joinedValue] = splitAtEquals(word);
    const flag = flags.find(({ names }) => names.includes(name));
    if (!flag) throw refusal(harness, index, whyUnknown(word, flags));
    if (seen.has(flag) && !flag.repeats)
      throw refusal(harness, index, 'repeats a flag that can be given only once. Remove one of the two.');
    seen.add(flag);

    if (!flag.takes) {
      if (joinedValue === undefined) continue;
      throw refusal(harness, index, 'gives a value to a flag that takes none. Remove the value.');
    }
    const value = joinedValue ?? words[index + 1];
    // Some tools would read such a value as the next flag.
    if (!value?.trim() || value.trimStart().startsWith('-')) {
      const fix = 'Put one that does not begin with a dash on the next line, or after an equals sign.';
      throw refusal(harness, index, `is a flag that needs a value. ${fix}`);
    }
    if (joinedValue === undefined) index++;
    if (flag.value && !flag.value.accepts(value)) {
      throw refusal(
        harness,
        index,
        `has a value that Band does not allow. Its flag takes ${flag.value.expected}.`,
      );
    }
  }
}

function splitAtEquals(word: string): [name: string, value?: string] {
  const at = word.indexOf('=');
  return at < 0 ? [word] : [word.slice(0, at), word.slice(at + 1)];
}

function whyUnknown(word: string, flags: ReviewedFlag[]): string {
  const start = word.trim().split(/[\s=]/)[0] ?? '';
  if (flags.some(({ names }) => names.includes(start)))
    return 'has a space beside its flag. A line is one argument, so put the flag and its value on a line each.';
  if (word.startsWith('-')) return 'is a flag that Band does not allow, or sets itself. Remove it.';
  return 'is neither a flag nor the one value of a flag. Remove it, or put its flag on the line before.';
}

function refusal(harness: Harness, index: number, fault: string): Refusal {
  const allowed = allowedFlags(harness).map(({ flag, takes }) => (takes ? `${flag} <${takes}>` : flag));
  return new Refusal(
    'invalid-input',
    `Line ${index + 1} of the additional CLI arguments ${fault} Allowed for ${harnessTitles[harness]}: ${allowed.join(', ')}.`,
  );
}
