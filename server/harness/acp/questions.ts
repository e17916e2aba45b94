/** Turns a form that a tool wants filled in into questions for the person, and their answers back into the form. */
import type { ElicitationContentValue } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Question, QuestionAnswers } from '../../protocol/approval-request.ts';

const Titled = z.array(z.object({ const: z.string(), title: z.string(), description: z.string().nullish() }));
const Choices = z.object({
  enum: z.array(z.string()).nullish(),
  oneOf: Titled.nullish(),
  anyOf: Titled.nullish(),
});
const Field = Choices.extend({
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: Choices.nullish(),
});
type Field = z.infer<typeof Field>;
const FormRequest = z.object({
  message: z.string(),
  requestedSchema: z.object({ properties: z.record(z.string(), Field) }),
});

export interface Form {
  message: string;
  fields: Record<string, Field>;
}

/** Oh My Pi follows each question with a field of this ending for an answer in the person's own words. */
const ownWords = '__other';

/** Undefined for a request that is no form, such as one to open a web page. */
export function formOf(request: unknown): Form | undefined {
  const form = FormRequest.safeParse(request).data;
  return form && { message: form.message, fields: form.requestedSchema.properties };
}

export function questionsOf({ message, fields }: Form): Question[] {
  const ids = [...new Set(Object.keys(fields).map((id) => id.replace(new RegExp(`${ownWords}$`), '')))];
  return ids.map((id) => {
    const field = fields[id];
    return {
      id,
      text: ids.length === 1 ? message : (field?.title ?? field?.description ?? `${message} (${id})`),
      options: choicesOf(field).map(({ title, description }) => ({
        label: title,
        ...(description && { description }),
      })),
      multiple: field?.type === 'array',
    };
  });
}

export function filledForm(
  { fields }: Form,
  answers: QuestionAnswers,
): Record<string, ElicitationContentValue> {
  const content: Record<string, ElicitationContentValue> = {};
  for (const [id, given] of Object.entries(answers)) {
    const field = fields[id];
    const choices = choicesOf(field);
    const valueOf = (answer: string): string | undefined =>
      choices.find(({ title }) => title === answer)?.const;
    const typed = fields[id + ownWords] ? given.filter((answer) => valueOf(answer) === undefined) : [];
    if (typed.length > 0) content[id + ownWords] = typed.join('\n');
    const values = given
      .filter((answer) => !typed.includes(answer))
      .map((answer) => valueOf(answer) ?? answer);
    const [first] = values;
    if (!field || first === undefined) continue;
    if (field.type === 'array') content[id] = values;
    else if (field.type === 'boolean') content[id] = /^y(es)?$/i.test(first);
    else content[id] = field.type !== 'string' && Number.isFinite(Number(first)) ? Number(first) : first;
  }
  return content;
}

function choicesOf(field: Field | undefined): z.infer<typeof Titled> {
  const source = field?.items ?? field;
  const labels = field?.type === 'boolean' ? ['Yes', 'No'] : (source?.enum ?? []);
  return source?.oneOf ?? source?.anyOf ?? labels.map((label) => ({ const: label, title: label }));
}
