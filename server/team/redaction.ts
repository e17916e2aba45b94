/** Takes secrets out of text that is about to leave this machine. It errs towards taking too much. */
import type { Environment } from '../harness/coding-agent.ts';

const MARK = '[redacted]';
const SECRET_WORDS = 'key|token|secret|passw(?:or)?d|passphrase|credential|authorization|cookie';
/** Shorter values, such as `1` or `true`, are all over ordinary text. */
const SHORTEST_SECRET = 5;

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
  [
    new RegExp(
      `((?:${SECRET_WORDS})[\\w.-]{0,40}\\\\?["']?[ \\t]{0,20}[=:][ \\t]{0,20})(?:\\\\?"[^"\\n]*"|'[^'\\n]*'|[^\\s"']+)`,
      'gi',
    ),
    `$1${MARK}`,
  ],
  [new RegExp(`(--[\\w-]{0,40}(?:${SECRET_WORDS})[ \\t]+)(?:"[^"\\n]*"|'[^'\\n]*'|\\S+)`, 'gi'), `$1${MARK}`],
];

/** `fieldName` is what the text is the value of, which can itself mark it as a secret. */
export type Redactor = (text: string, fieldName?: string) => string;

/** Removes the values of `environment`'s secret variables wherever they stand, and whatever looks like a secret. */
export function createRedactor(environment: Environment): Redactor {
  const isSecretName = new RegExp(SECRET_WORDS, 'i');
  const values = Object.entries(environment)
    .flatMap(([name, value]) => (isSecretName.test(name) && value.length >= SHORTEST_SECRET ? value : []))
    .sort((a, b) => b.length - a.length);
  return (text, fieldName = '') => {
    if (isSecretName.test(fieldName)) return MARK;
    const withoutValues = values.reduce((rest, value) => rest.replaceAll(value, MARK), text);
    return SHAPES.reduce((rest, [shape, replacement]) => rest.replace(shape, replacement), withoutValues);
  };
}
