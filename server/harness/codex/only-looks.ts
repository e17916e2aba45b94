/** Tells a shell command that surely writes nothing. Codex also calls `cat a | tee b` a read, and `find -delete` a search. */

/** A word with nothing in it that runs a command, or else what stands between two commands. */
const TOKEN =
  /[ \t]*(?:(&&|\|\|?|[;\n])|2>(?:&1|[ \t]*\/dev\/null)(?![^\s;|&])|((?:'[^']*'|"(?:[^"\\$`]|\\.|\$(?="))*"|\\.|[^\s'"\\$`;&|<>()])+))/gy;

const HARMLESS = new Set('cat cd cut echo egrep fgrep grep head ls nl pwd tail tr true wc'.split(' '));

/** For each program that can also write, whether these arguments keep it from that. */
const CONDITIONS = new Map<string, (words: string[]) => boolean>([
  ['find', without(/^-(?:delete|exec|ok|fprint|fls)/)],
  ['rg', without(/^--(?:pre|hostname-bin)(?:=|$)/)],
  ['sort', without(/^-(?:\w*o|-o|-co)/)],
  [
    'git',
    ([action, ...rest]) => ['grep', 'ls-files'].includes(action ?? '') && without(/^-(?:\w*O|-op)/)(rest),
  ],
  [
    'sed',
    ([quiet, script = '', ...files]) =>
      quiet === '-n' && /^(?:[\d,$]+p;? *)+$/.test(script) && without(/^-/)(files),
  ],
]);

/** False for whatever is not known, which only costs the turn a look at the files. */
export function onlyLooks(script: string): boolean {
  const text = script.trim();
  const tokens = [...text.matchAll(TOKEN)];
  if (tokens.reduce((length, [token]) => length + token.length, 0) !== text.length) return false;
  const commands: string[][] = [[]];
  for (const [, separator, word] of tokens) {
    if (separator) commands.push([]);
    else if (word) commands.at(-1)?.push(word.replace(/['"\\]/g, ''));
  }
  return commands.every(
    ([program, ...words]) =>
      program === undefined || HARMLESS.has(program) || CONDITIONS.get(program)?.(words) === true,
  );
}

function without(option: RegExp): (words: string[]) => boolean {
  return (words) => !words.some((word) => option.test(word));
}
