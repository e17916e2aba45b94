/** `band approvals`, `approve` and `deny`. */
import { parseAnswer } from '../../../server/protocol/plain-text.ts';
import {
  answerApproval,
  type Approval,
  type ApprovalAnswer,
  type BandClient,
  listApprovals,
  listRules,
  type QuestionAnswers,
  revokeRule,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { approvalLine } from '../json-lines.ts';
import { type OutputOptions, print } from '../output.ts';
import { showApproval, showCovers, showEnding, showHowToAnswer } from '../show/approval.ts';
import { dim } from '../show/style.ts';
import { printableLine, shortId, table } from '../show/text.ts';
import { noteLocalSessions } from './account.ts';

export async function list(options: OutputOptions & { rules?: boolean; revoke?: string }): Promise<void> {
  if (options.revoke !== undefined) return revoke(options.revoke, options);
  if (options.rules) return rules(options);
  const { approvals } = await withServer((client) =>
    noteLocalSessions(client).then(() => client.request(listApprovals, {})),
  );
  const lines = approvals.flatMap((approval) => {
    const [, heading, ...body] = showApproval(approval);
    const room = dim(`  (room ${shortId(approval.roomId)})`);
    return [`${heading}${room}`, ...body, ...showCovers(approval), ...showHowToAnswer(approval)];
  });
  print(options, approvals.map(approvalLine), lines.length > 0 ? lines.slice(0, -1) : 'No approval waits.');
}

export async function approve(
  id: string,
  options: OutputOptions & { session?: boolean; always?: boolean; answer?: string[] },
): Promise<void> {
  const scope = options.always ? 'always' : options.session ? 'session' : 'once';
  await withServer(async (client) => {
    const { approvals } = await client.request(listApprovals, {});
    const matches = approvals.filter((approval) => approval.id.startsWith(id.toLowerCase()));
    // The server says best what is wrong with an id that does not name one approval.
    const answers = matches[0] && matches.length === 1 ? answersTo(matches[0], options.answer) : undefined;
    await answer(client, id, { decision: 'allow', scope, answers }, options);
  });
}

export async function deny(id: string, options: OutputOptions & { reason?: string }): Promise<void> {
  await withServer((client) => answer(client, id, { decision: 'deny', reason: options.reason }, options));
}

async function answer(
  client: BandClient,
  approvalId: string,
  given: ApprovalAnswer,
  options: OutputOptions,
): Promise<void> {
  const approval = await client.request(answerApproval, { approvalId, answer: given });
  print(options, approvalLine(approval), showEnding(approval).join('\n').trimStart());
}

function answersTo({ request }: Approval, typed: string[] = []): QuestionAnswers | undefined {
  if (request.kind !== 'question') {
    if (typed.length > 0) throw wrongUsage('This approval is not a question. Leave out --answer.');
    return undefined;
  }
  const { questions } = request;
  if (typed.length !== questions.length || typed.some((text) => !text.trim())) {
    const list = questions.map(({ text }) => `\n  ${printableLine(text)}`).join('');
    throw wrongUsage(`Give one --answer for each question, in this order:${list}`);
  }
  return Object.fromEntries(
    questions.map((question, index) => [question.id, parseAnswer(question, typed[index] ?? '')]),
  );
}

async function rules(options: OutputOptions): Promise<void> {
  const { rules } = await withServer((client) => client.request(listRules, {}));
  const rows = rules.map(({ id, covers, folder }) => [id, covers, folder].map(printableLine));
  print(
    options,
    rules.map((rule) => ({ type: 'rule', ...rule })),
    rows.length > 0 ? table([['RULE', 'ALLOWS', 'FOLDER'].map(dim), ...rows]) : 'Nothing is always allowed.',
  );
}

async function revoke(ruleId: string, options: OutputOptions): Promise<void> {
  const rule = await withServer((client) => client.request(revokeRule, { ruleId }));
  print(
    options,
    { type: 'rule-revoked', ...rule },
    printableLine(`Revoked in ${rule.folder}: ${rule.covers}`),
  );
}
