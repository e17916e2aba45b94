/** Colours code with highlight.js, within a bound on the work. */
import core from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import javascript from 'highlight.js/lib/languages/javascript';
import json from 'highlight.js/lib/languages/json';
import kotlin from 'highlight.js/lib/languages/kotlin';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { h, type ComponentChild } from 'preact';

const languages = {
  bash,
  c,
  cpp,
  csharp,
  css,
  diff,
  go,
  ini,
  java,
  javascript,
  json,
  kotlin,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};
const characters: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };

/** A block that is still being written is coloured again for every few words, so it gets less. */
const MOST_CHARACTERS = { finished: 20_000, growing: 2_000 };
/** Some grammars take time in the square of a line's length. */
const LONGEST_LINE = 1_000;

/** Code in an unknown language, or too much of it, stays plain. */
export function highlight(code: string, language: string, state: 'finished' | 'growing'): ComponentChild[] {
  if (!language || code.length > MOST_CHARACTERS[state]) return [code];
  if (code.split('\n').some((line) => line.length > LONGEST_LINE)) return [code];
  if (core.listLanguages().length === 0) {
    for (const [name, grammar] of Object.entries(languages)) core.registerLanguage(name, grammar);
    core.registerAliases(['shell', 'console'], { languageName: 'bash' });
  }
  if (!core.getLanguage(language)) return [code];
  const { value } = core.highlight(code, { language, ignoreIllegals: true });
  return toElements(value.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g));
}

/** The library answers in HTML that has only spans and five entities. Reading it here keeps HTML from the page. */
function toElements(pieces: Iterator<RegExpMatchArray>): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let next = pieces.next(); !next.done && next.value[0] !== '</span>'; next = pieces.next()) {
    const [, scope, text] = next.value;
    if (text === undefined) nodes.push(h('span', { class: scope }, toElements(pieces)));
    else nodes.push(text.replace(/&(\w+|#x27);/g, (entity, name: string) => characters[name] ?? entity));
  }
  return nodes;
}
