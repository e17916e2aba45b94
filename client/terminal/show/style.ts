/** Colour and weight, where standard output is a terminal that wants them. */
export const canMoveCursor = process.stdout.isTTY && process.env.TERM !== 'dumb';
const isStyled = canMoveCursor && !process.env.NO_COLOR;

export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);
export const cyan = style(36, 39);

function style(on: number, off: number): (text: string) => string {
  return (text) => (isStyled ? `\x1b[${on}m${text}\x1b[${off}m` : text);
}
