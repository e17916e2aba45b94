/** An agent's questions as a form. Each takes one of its options, or several, or the person's own words. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { Question } from '../../../server/protocol/index.ts';
import { Button } from '../controls.tsx';
import { fieldKeys } from '../keys.ts';
import type { AnswerProps } from './decision.tsx';

interface Reply {
  chosen: string[];
  typed: string;
}

export function Questions({ questions, busy, onAnswer }: AnswerProps & { questions: Question[] }): VNode {
  const replies = useSignal(new Map<string, Reply>());
  const replyTo = ({ id }: Question): Reply => replies.value.get(id) ?? { chosen: [], typed: '' };
  const answerTo = (question: Question): string[] => {
    const { chosen, typed } = replyTo(question);
    return typed.trim() ? [...chosen, typed.trim()] : chosen;
  };
  const complete = questions.every((question) => answerTo(question).length > 0);
  const submit = (): void => {
    const answers = Object.fromEntries(questions.map((question) => [question.id, answerTo(question)]));
    if (complete) onAnswer({ decision: 'allow', scope: 'once', answers });
  };

  return (
    <>
      <div class="approval-detail" onKeyDown={fieldKeys(submit)}>
        {questions.map((question) => (
          <QuestionFields
            key={question.id}
            question={question}
            reply={replyTo(question)}
            onChange={(reply) => (replies.value = new Map(replies.value).set(question.id, reply))}
          />
        ))}
      </div>
      <div class="actions">
        <Button primary unavailable={busy || !complete} onClick={submit}>
          Answer
        </Button>
        <Button unavailable={busy} onClick={() => onAnswer({ decision: 'deny' })}>
          Skip
        </Button>
      </div>
    </>
  );
}

function QuestionFields(props: {
  question: Question;
  reply: Reply;
  onChange: (reply: Reply) => void;
}): VNode {
  const { question, reply, onChange } = props;
  const { multiple, options } = question;
  const group = useId();
  const toggle = (label: string, checked: boolean): void => {
    const others = reply.chosen.filter((other) => other !== label);
    if (multiple) onChange({ ...reply, chosen: checked ? [...others, label] : others });
    else onChange({ chosen: [label], typed: '' });
  };
  return (
    <fieldset>
      <legend class="plain">{question.text}</legend>
      {options.map(({ label, description }) => (
        <label key={label} class="option">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={group}
            checked={reply.chosen.includes(label)}
            onChange={(event) => toggle(label, event.currentTarget.checked)}
          />
          <span class="plain">
            {label} <span class="description">{description}</span>
          </span>
        </label>
      ))}
      <input
        type="text"
        aria-label="Your own answer"
        placeholder={options.length > 0 ? 'Or type your own answer' : 'Type your answer'}
        value={reply.typed}
        onInput={(event) =>
          onChange({ chosen: multiple ? reply.chosen : [], typed: event.currentTarget.value })
        }
      />
    </fieldset>
  );
}
