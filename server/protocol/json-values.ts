/** Counts a JSON text's values before it is parsed: 8 MB of tiny ones would take a gigabyte to parse and check. */
import { limits } from './limits.ts';
import { count } from './wording.ts';

export function tooManyValues(what: string): string {
  return `${what} is over the limit of ${count(limits.jsonValues)} values. Send less at once.`;
}

export function hasTooManyValues(json: string): boolean {
  if (json.length <= limits.jsonValues) return false;
  let [values, isInString] = [0, false];
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === '\\');
    else if ((character === ',' || character === '[' || character === '{') && ++values > limits.jsonValues)
      return true;
  }
  return false;
}
