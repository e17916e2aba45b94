/** What a terminal and an editor with no plugin share: both show and read nothing but plain text. */
import type { Question } from './approval-request.ts';
import type { ToolEntry } from './timeline.ts';

const ACTED_ON = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out what a terminal would act on: escape sequences, other controls, and changes of direction. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(ACTED_ON, spellOut);
}

export function printableLine(text: string): string {
  return printable(text.trim().replace(/\s+/g, ' '));
}

/** For what a person is asked to allow: also spells out characters that are invisible or pass for a space. */
export function exact(text: string): string {
  return text.replace(UNSEEN, spellOut);
}

function spellOut(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** A summary is only the command, path or query, so the kind supplies the verb. */
export function describeCall({ kind, name, summary }: ToolEntry): string {
  const verbs: Partial<Record<ToolEntry['kind'], string>> = {
    command: 'Run',
    edit: 'Edit',
    read: 'Read',
    search: 'Search',
    web: 'Look up',
  };
  const verb = verbs[kind];
  return verb && summary !== name ? `${verb} ${summary}` : summary;
}

/** The message or verdict itself is shown, so the call that sent it would say the same twice. */
export function isMessaging({ kind, name, state }: ToolEntry): boolean {
  return kind === 'room' && state !== 'failed' && /(send_message|no_reply|review)$/.test(name);
}

/** An option's label or number, several with commas where the question allows it, or else the person's own words. */
export function parseAnswer({ options, multiple }: Question, typed: string): string[] {
  const labelOf = (word: string): string | undefined => {
    const choice = word.trim().toLowerCase();
    const named = options.find(({ label }) => label.toLowerCase() === choice);
    return (named ?? (/^\d+$/.test(choice) ? options[Number(choice) - 1] : undefined))?.label;
  };
  const labels = (multiple && !labelOf(typed) ? typed.split(',') : [typed]).map(labelOf);
  return labels.every((label) => label !== undefined) ? [...new Set(labels)] : [typed.trim()];
}
