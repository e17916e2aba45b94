/** Puts one approval to the person at the terminal. No answer is the default, so a stray Enter allows nothing. */
import type { Approval, ApprovalAnswer, Question, QuestionAnswers } from '../../../server/protocol/index.ts';
import { parseAnswer } from '../../../server/protocol/plain-text.ts';
import { showApproval, showCovers } from '../show/approval.ts';
import { bold, dim, yellow } from '../show/style.ts';
import type { Dialogue } from './screen.ts';

export async function askApproval(dialogue: Dialogue, approval: Approval): Promise<ApprovalAnswer> {
  const card = [...showApproval(approval), ...showCovers(approval)];
  const { columns, rows } = process.stdout;
  const height = card.reduce((sum, line) => sum + Math.ceil((line.length || 1) / (columns || Infinity)), 0);
  if (rows && height >= rows)
    card.push(yellow('│ This is longer than the window. Scroll up to read all of it.'));
  dialogue.say(card);
  if (approval.request.kind === 'question') return askQuestions(dialogue, approval.request.questions);

  const canLast = approval.covers !== null;
  const isFile = approval.request.kind === 'project-file';
  const choices = [
    isFile ? '[y] yes' : '[y] once',
    ...(canLast ? ['[s] session', '[a] always in this folder'] : []),
    '[n] deny',
  ];
  for (;;) {
    const typed = (
      await dialogue.ask(`${yellow('└')} ${bold('Allow?')} ${choices.join('  ')} › `)
    ).toLowerCase();
    if (['y', 'yes', 'once'].includes(typed)) return { decision: 'allow', scope: 'once' };
    if (canLast && ['s', 'session'].includes(typed)) return { decision: 'allow', scope: 'session' };
    if (canLast && ['a', 'always'].includes(typed)) return { decision: 'allow', scope: 'always' };
    if (['n', 'no', 'deny'].includes(typed)) return isFile ? { decision: 'deny' } : askReason(dialogue);
    dialogue.say([dim('  Type one of the letters, then Enter.')]);
  }
}

async function askQuestions(dialogue: Dialogue, questions: Question[]): Promise<ApprovalAnswer> {
  const answers: QuestionAnswers = {};
  for (const [index, question] of questions.entries()) {
    const which = questions.length > 1 ? ` ${index + 1} of ${questions.length}` : '';
    const numbers = question.multiple ? 'numbers with commas, ' : 'a number, ';
    const help = dim(`(${question.options.length > 0 ? numbers : ''}your own words, or - to decline)`);
    let typed = '';
    while (!typed) typed = await dialogue.ask(`${yellow('└')} ${bold(`Answer${which}`)} ${help} › `);
    if (typed === '-') return askReason(dialogue);
    answers[question.id] = parseAnswer(question, typed);
  }
  return { decision: 'allow', scope: 'once', answers };
}

async function askReason(dialogue: Dialogue): Promise<ApprovalAnswer> {
  const reason = await dialogue.ask(`  Reason for the agent ${dim('(Enter for none)')} › `);
  return { decision: 'deny', reason: reason || undefined };
}
