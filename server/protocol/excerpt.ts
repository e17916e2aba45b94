/** Writes selected code as Markdown. Everything from the file is code there, so it can mention nobody. */
import { oneLine } from './wording.ts';

const MOST_PROBLEMS = 20;
const PROBLEM_CHARACTERS = 500;

/** Lines and columns count from 1. */
export interface Excerpt {
  path: string;
  firstLine: number;
  lastLine: number;
  language?: string;
  text: string;
  problems?: { line: number; column: number; severity: string; message: string; source?: string }[];
}

export function excerptMarkdown({
  path,
  firstLine,
  lastLine,
  language = '',
  text,
  problems = [],
}: Excerpt): string {
  const lines = firstLine === lastLine ? `${firstLine}` : `${firstLine}-${lastLine}`;
  const parts = [codeSpan(`${path}:${lines}`), fenced(text, language)];
  if (problems.length > 0) {
    const listed = problems.slice(0, MOST_PROBLEMS).map(({ line, column, severity, message, source }) => {
      return `${line}:${column} ${severity}: ${oneLine(message, PROBLEM_CHARACTERS)}${source ? ` (${source})` : ''}`;
    });
    if (problems.length > MOST_PROBLEMS) listed.push(`and ${problems.length - MOST_PROBLEMS} more`);
    parts.push('Problems:', fenced(listed.join('\n'), 'text'));
  }
  return `${parts.join('\n')}\n`;
}

export function codeSpan(text: string): string {
  const mark = backticksAround(text, 1);
  const padding = mark.length > 1 ? ' ' : '';
  return `${mark}${padding}${text.replace(/[\r\n]+/g, ' ')}${padding}${mark}`;
}

export function fenced(text: string, language: string): string {
  const fence = backticksAround(text, 3);
  const body = text.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  return `${fence}${language.replace(/[^\w+#.-]/g, '')}\n${body}\n${fence}`;
}

/** Longer than any run of backticks in the text, so that nothing in it can end the code. */
function backticksAround(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((needed, run) => Math.max(needed, run.length + 1), least));
}
