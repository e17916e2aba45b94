/** Schemas for what the tools' records have in common. A field that is missing or odd costs only itself. */
import * as z from 'zod';

/** Empty counts as missing. */
export const OptionalText = z.string().min(1).optional().catch(undefined);

/** The default spares zod an error for each record that lacks the flag, as most do. */
export const Flag = z.boolean().default(false).catch(false);

/** Milliseconds since 1970, from a number or a date as text. */
export const Moment = z
  .union([z.string(), z.number()])
  .transform((value) => new Date(value).getTime() || null)
  .catch(null);

const Block = z.object({ type: z.string().catch(''), text: OptionalText }).catch({ type: '' });

/** Text, or blocks of which some hold text. */
export const Content = z
  .union([z.string(), z.array(Block).transform((blocks) => blocks.flatMap(textOf).join('\n'))])
  .catch('');

function textOf({ type, text }: z.infer<typeof Block>): string[] {
  if (text !== undefined) return [text];
  return /image/i.test(type) ? ['[image]'] : [];
}
