import assert from 'node:assert/strict';
import { createRedactor } from '../../server/team/redaction.ts';

describe('redaction', () => {
  const redact = createRedactor({ DEPLOY_TOKEN: 'plain-words', USE_KEY: '1', HOME: '/home/owner' });
  const filler = 'a'.repeat(20);
  for (const [text, expected] of [
    ['it printed plain-words twice: plain-words', 'it printed [redacted] twice: [redacted]'],
    [`using sk-${filler} and ghp_${filler}.`, 'using [redacted] and [redacted].'],
    ['git clone https://owner:hunter2@example.invalid/x', 'git clone https://[redacted]@example.invalid/x'],
    ['curl -H "Authorization: Token abc" /x', 'curl -H "Authorization:[redacted]" /x'],
    ['DB_PASSWORD=abc npm start', 'DB_PASSWORD=[redacted] npm start'],
    ['{"apiKey": "two words", "port": 1}', '{"apiKey": [redacted], "port": 1}'],
    ['password := "hunter2"', 'password := [redacted]'],
    ["'password' => 'hunter2',", "'password' => [redacted],"],
    ['const apiKey: string = "hunter2";', 'const apiKey: string = [redacted];'],
    ['env["SECRET"] = "a\\"bcd" + 1', 'env["SECRET"] = [redacted] + 1'],
    ['DB_PASS=abc MYSQL_PWD=def all_passed=1', 'DB_PASS=[redacted] MYSQL_PWD=[redacted] all_passed=1'],
    ['deploy --access-token abc --force', 'deploy --access-token [redacted] --force'],
    ['a\n-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nb', 'a\n[redacted]\nb'],
    ['-----BEGIN PRIVATE KEY-----\ncut off', '[redacted]'],
    [
      '1 test passed in /home/owner/task-runner-for-the-project',
      '1 test passed in /home/owner/task-runner-for-the-project',
    ],
  ] as const) {
    it(JSON.stringify(text), () => assert.equal(redact(text), expected));
  }

  it('takes the whole value of a field that is named as a secret', () => {
    assert.deepEqual(redact({ password: 123, credentials: { value: 'x' }, paths: ['a', 'plain-words'] }), {
      password: '[redacted]',
      credentials: '[redacted]',
      paths: ['a', '[redacted]'],
    });
  });
});
