/** Past sessions and their messages as a person reads them. */
import { stripVTControlCharacters } from 'node:util';
import {
  count,
  harnessTitles,
  oneLine,
  type PastMessage,
  type PastSession,
  type PastToolCall,
} from '../../../server/protocol/index.ts';
import { bold, cyan, dim, green, red } from './style.ts';
import { dateAndTime, indented, printable, printableLine, shortId, table, wrapped } from './text.ts';

/** Some tools' ids open with the time, so eight characters are shared by a whole minute's sessions. */
const SHORTEST_ID = 13;
const OUTPUT_LINES = 8;
const LINE_CHARACTERS = 200;

export function showSessions(sessions: PastSession[]): string[] {
  const starts = uniqueStarts(sessions.map(({ id }) => id));
  const rows = sessions.map(({ id, harness, updatedAt, branch, roomId, summary }) =>
    [
      starts.get(id) ?? id,
      harness,
      dateAndTime(updatedAt),
      oneLine(branch ?? '-', 24),
      shortId(roomId ?? '-'),
      oneLine(summary, 60),
    ].map(printableLine),
  );
  const heading = ['SESSION', 'TOOL', 'UPDATED', 'BRANCH', 'ROOM', 'SUMMARY'].map(dim);
  const [first = '', ...lines] = table([heading, ...rows]);
  const withPrompts = sessions.flatMap(({ summary, firstPrompt }, index) => [
    lines[index] ?? '',
    ...(oneLine(summary, 60) === oneLine(firstPrompt, 60)
      ? []
      : [dim(`  › ${printableLine(oneLine(firstPrompt, 96))}`)]),
  ]);
  return [first, ...withPrompts];
}

export function showHeading({ id, harness, summary, branch, updatedAt, roomId }: PastSession): string[] {
  const facts = [
    `${harnessTitles[harness]} ${id}`,
    branch && `branch ${branch}`,
    dateAndTime(updatedAt),
    roomId && `room ${shortId(roomId)}`,
  ];
  return [bold(printableLine(summary)), dim(printableLine(facts.filter(Boolean).join(' · ')))];
}

export function showPastMessage(message: PastMessage, toolTitle: string, full: boolean): string[] {
  if (message.role === 'tool') return showCall(message, full);
  const who = message.role === 'user' ? green(printableLine(message.from ?? 'You')) : cyan(toolTitle);
  const time = message.at === null ? '' : dim(`  ${dateAndTime(message.at)}`);
  const width = (process.stdout.columns || Infinity) - 2;
  return ['', bold(who) + time, ...indented(wrapped(printable(message.text.trim()), width))];
}

function showCall({ name, text, kind, input, output, isError }: PastToolCall, full: boolean): string[] {
  const mark = isError ? red('✗') : output === null ? '…' : green('✓');
  const title = `  ${mark} ${printableLine(text === name ? name : `${name}: ${text}`)}`;
  // Such a call's name alone says nothing of what it did.
  const showsInput = full || kind === 'room' || kind === 'other';
  const details = [showsInput && input !== '{}' ? input : '', output ?? ''].flatMap((part) =>
    part.trim() ? excerpt(printable(stripVTControlCharacters(part).trimEnd()), full) : [],
  );
  return [title, ...details.map((line) => dim(`      ${line}`))];
}

function excerpt(text: string, full: boolean): string[] {
  const lines = text.split('\n');
  if (full) return lines;
  const shown = lines
    .slice(0, OUTPUT_LINES)
    .map((line) => (line.length > LINE_CHARACTERS ? oneLine(line, LINE_CHARACTERS) : line));
  const left = lines.length - shown.length;
  return left > 0 ? [...shown, `… ${count(left)} more, which --full prints`] : shown;
}

/** In sorted order, an id shares its longest start with one of its neighbours. */
function uniqueStarts(ids: string[]): Map<string, string> {
  const sorted = ids.toSorted((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
  return new Map(
    sorted.map((id, index) => {
      const neighbours = [sorted[index - 1], sorted[index + 1]].map((other) => other?.toLowerCase());
      const isShared = (start: string): boolean => neighbours.some((other) => other?.startsWith(start));
      let length = SHORTEST_ID;
      while (length < id.length && isShared(id.slice(0, length).toLowerCase())) length++;
      return [id, id.slice(0, length)];
    }),
  );
}
