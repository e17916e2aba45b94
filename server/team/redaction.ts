/** Takes secrets out of text that is about to leave this machine. It errs towards taking too much. */
import type { Environment } from '../harness/coding-agent.ts';

const MARK = '[redacted]';
const SECRET_WORDS =
  'key|token|secret|passw(?:or)?d|passphrase|credential|authorization|cookie|_pass(?![a-z])|_pwd(?![a-z])';
/** Shorter values, such as `1` or `true`, are all over ordinary text. */
const SHORTEST_SECRET = 5;

/** From the end of a name to its value: `=`, `:`, `:=`, `=>` or `: Type =`, after a closing quote or bracket. */
const ASSIGNED = String.raw`\\?["']?\]?[ \t]{0,20}(?::[ \t]?[\w&<>[\]?]{1,40}[ \t]+=|:=|=>|={1,3}|:)[ \t]{0,20}`;
const VALUE = String.raw`(?:\\?"(?:[^"\\\n]|\\.){0,4000}"|'(?:[^'\\\n]|\\.){0,4000}'|["']?[^\s"']+)`;

const SHAPES: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z ]{0,50}-----|$)/g, MARK],
  [
    /\b(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|band_[au]_|AIza|AKIA|ASIA)[\w-]{12,}/g,
    MARK,
  ],
  [/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, MARK],
  [/(:\/\/)[^\s/@]{1,500}@/g, `$1${MARK}@`],
  [/\b(Bearer|Basic)[ \t]+[\w.~+/=-]{8,}/gi, `$1 ${MARK}`],
  [/(?<=(?:authorization|cookie)[ \t]?:[ \t]?)[^\n"']+/gi, MARK],
  [new RegExp(String.raw`((?:${SECRET_WORDS})[\w.-]{0,40}${ASSIGNED})${VALUE}`, 'gi'), `$1${MARK}`],
  [new RegExp(String.raw`(--[\w-]{0,40}(?:${SECRET_WORDS})[ \t]+)${VALUE}`, 'gi'), `$1${MARK}`],
];

/** Takes text or JSON data, and gives back the same kind. */
export type Redactor = <Value>(value: Value) => Value;

/** Removes the values of `environment`'s secret variables wherever they stand, and whatever looks like a secret. */
export function createRedactor(environment: Environment): Redactor {
  const isSecretName = new RegExp(SECRET_WORDS, 'i');
  const values = Object.entries(environment)
    .flatMap(([name, value]) => (isSecretName.test(name) && value.length >= SHORTEST_SECRET ? value : []))
    .sort((a, b) => b.length - a.length);
  const redactText = (text: string): string => {
    const withoutValues = values.reduce((rest, value) => rest.replaceAll(value, MARK), text);
    return SHAPES.reduce((rest, [shape, replacement]) => rest.replace(shape, replacement), withoutValues);
  };
  const redactField = (name: string, value: unknown): unknown => {
    if (isSecretName.test(name)) return MARK;
    return typeof value === 'string' ? redactText(value) : value;
  };
  return (value) => JSON.parse(JSON.stringify(value, redactField));
}
