/** Which of Codex's shell commands Band believes to be mere reads. */
import assert from 'node:assert/strict';
import { onlyLooks } from '../../server/harness/codex/only-looks.ts';

describe('a command that Codex calls a read or a search', () => {
  it('is believed where no part of it can write', () => {
    const looks = [
      "nl -ba src/a.ts | sed -n '1,200p'",
      'cd src && rg -n "a > b|c$" --glob \'*.ts\' 2>/dev/null | head -n 20',
      'find . -name \\*.md | sort -u | wc -l',
      'git ls-files; ls -la 2>&1\ncat "a b.txt"',
    ];
    assert.deepEqual(looks.filter(onlyLooks), looks);
  });

  it('is a command like any other where a part may', () => {
    const writes = [
      'cat a | tee b',
      'cat a > b',
      'cat a 2> b',
      'cat a | sort -uo b',
      'cat a | uniq - b',
      'cat a | awk \'{ print > "b" }\'',
      'cat "$(touch b)"',
      'ls; rm a',
      'ls & rm a',
      'find . -name a -delete',
      'find . "-exec" rm {} +',
      "sed -n '1p' -i a",
      "sed -n '1w b' a",
      'rg -l a | xargs perl -pi -e s/a/b/',
      'git checkout a',
    ];
    assert.deepEqual(writes.filter(onlyLooks), []);
  });
});
