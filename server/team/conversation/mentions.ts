/** Finds the `@names` in Markdown prose. Code, addresses, paths and package names hold none. */
import { normalized } from '../../protocol/normalized.ts';

export interface Named {
  name: string;
  /** `owner/Name`, in a room with several owners. */
  fullName?: string;
}

export interface Mention<Member> {
  /** As written, without the `@`. */
  word: string;
  /** Undefined when the word names nobody. */
  member: Member | undefined;
  /** What it opens, alone or in a run such as `@a, @b and @c`. */
  opens: 'text' | 'sentence' | undefined;
}

const MENTION_START = /(?<![\p{L}\p{N}/@\\.])@[*_]{0,3}(?=[\p{L}\p{N}])/gu;
const WORD = /^[\p{L}\p{M}\p{N}]+(?:[-_][\p{L}\p{M}\p{N}]+)*/u;
const WORD_GOES_ON = /^(?:[\p{L}\p{M}\p{N}]|[-_./][\p{L}\p{N}])/u;
const LONGEST_NAME = 270;
/** How much of what precedes a mention decides what it opens. It keeps the scan linear. */
const LOOK_BACK = 40;
const OPENS_SENTENCE = /(?:\n[ \t]*(?:(?:[-+*•]|\d+[.)]|#+)[ \t]+)?|[.!?…][*_"'”’)]*\s+|[。！？]\s*)[*_]*$/u;
const CONTINUES_RUN = /^[*_]*[ \t]*[,&]?[ \t]*(?:and[ \t]+)?[*_]*$/;

export function findMentions<Member extends Named>(text: string, members: Member[]): Mention<Member>[] {
  const prose = `\n${withoutCode(normalized(text)).trimStart()}`;
  const longestFirst = members
    .flatMap((member) => namesOf(member).map((name) => ({ name, member })))
    .sort((a, b) => b.name.length - a.name.length);
  const mentions: Mention<Member>[] = [];
  let previousEnd = 0;
  for (const match of prose.matchAll(MENTION_START)) {
    const start = match.index + match[0].length;
    const rest = prose.slice(start, start + LONGEST_NAME);
    const { name, member } = longestFirst.find((one) => opensWithName(rest, one.name)) ?? {};
    const word = name ? rest.slice(0, name.length) : WORD.exec(rest)?.[0];
    if (!word || !opensWithName(rest, word)) continue;

    const before = prose.slice(Math.max(0, match.index - LOOK_BACK), match.index);
    const gap = prose.slice(previousEnd, match.index);
    let opens: Mention<Member>['opens'];
    if (previousEnd === 0 && /^\n[*_]*$/.test(gap)) opens = 'text';
    else if (OPENS_SENTENCE.test(before)) opens = 'sentence';
    else if (gap.length <= LOOK_BACK && CONTINUES_RUN.test(gap)) opens = mentions.at(-1)?.opens;
    mentions.push({ word, member, opens });
    previousEnd = start + word.length;
  }
  return mentions;
}

/** A name as someone typed it: in any letter case, with or without its `@`. */
export function findByName<Member extends Named>(members: Member[], typed: string): Member | undefined {
  const wanted = fold(typed.trim().replace(/^@/, ''));
  return members.find((member) => namesOf(member).some((name) => fold(name) === wanted));
}

/** Those who go by `owner/Name` because they share the name `word`. */
export function namesakesOf<Member extends Named>(members: Member[], word: string): Member[] {
  return members.filter(({ name, fullName }) => name === fullName && fold(name).endsWith(`/${fold(word)}`));
}

/** `stem`, or else `stem2`, `stem3` and so on. */
export function freeName(stem: string, taken: Named[]): string {
  let name = stem;
  for (let number = 2; findByName(taken, name); number++) name = `${stem}${number}`;
  return name;
}

export function listNames(members: Named[]): string {
  return members.map(({ name }) => name).join(', ');
}

export function asksQuestion(text: string): boolean {
  return /\?[*_"'”’)]{0,4}(?:\s|$)|？/u.test(withoutCode(text));
}

function namesOf({ name, fullName }: Named): string[] {
  return fullName === undefined ? [name] : [name, fullName];
}

function opensWithName(text: string, name: string): boolean {
  return fold(text.slice(0, name.length)) === fold(name) && !WORD_GOES_ON.test(text.slice(name.length));
}

function fold(name: string): string {
  return normalized(name).toLowerCase();
}

/** Each piece of code becomes one placeholder, so that what follows it opens nothing. */
function withoutCode(text: string): string {
  let fence: string | undefined;
  const lines = text.split(/\r\n?|\n/).map((line) => {
    const marker = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    if (fence === undefined && marker === undefined) return line.replace(/``.{1,500}?``|`[^`]+`/g, '§');
    if (fence === undefined) fence = marker;
    else if (marker?.startsWith(fence)) fence = undefined;
    return '§';
  });
  return lines.join('\n');
}
