/** Takes the room's messages back out of a prompt that `renderPrompt` wrote. */
import { parseJson } from '../../storage/json.ts';

const OPENING = /^\s*<band-(?:note|message)-[0-9a-f]{8}[ >]/;

/** Band's notes to the model are left out. Undefined for a prompt that Band did not write. */
export function readPrompt(prompt: string): { from: string; text: string }[] | undefined {
  if (!OPENING.test(prompt)) return undefined;
  // A tool may join several prompts into one, each with its own suffix.
  const blocks = /<band-message-([0-9a-f]{8}) from=("(?:[^"\\]|\\.)*")[^>]*>\n(.*?)\n<\/band-message-\1>/gs;
  return [...prompt.matchAll(blocks)].map(([, , from = '', text = '']) => {
    const name = parseJson(from);
    return {
      from: (typeof name === 'string' ? name : from).replaceAll('&lt;', '<').replaceAll('&gt;', '>'),
      text: text.replace(/&lt;(?=[\s/]{0,8}(?:band[-_](?:message|note)|system[-_]reminder))/gi, '<'),
    };
  });
}
