/** Keeps the text of Neovim's screen from its redraw events (`:help ui-linegrid`). */

/** A name, then the arguments of each call. */
export type RedrawEvent = [string, ...unknown[][]];
type Cell = [text: string, highlight?: number, repeat?: number];

export class NeovimScreen {
  /** As of the last finished redraw. */
  text = '';
  #rows: string[][] = [];

  apply(events: RedrawEvent[]): void {
    for (const [name, ...calls] of events) {
      // The first argument names the grid, and there is only one.
      for (const [, ...values] of calls) {
        if (name === 'grid_resize') this.#resize(values as number[]);
        if (name === 'grid_clear') for (const row of this.#rows) row.fill(' ');
        if (name === 'grid_line') this.#write(values as [number, number, Cell[]]);
        if (name === 'grid_scroll') this.#scroll(values as number[]);
        if (name === 'flush') this.text = this.#rows.map((row) => row.join('').trimEnd()).join('\n');
      }
    }
  }

  #resize([columns = 0, rows = 0]: number[]): void {
    this.#rows = Array.from({ length: rows }, () => Array.from({ length: columns }, () => ' '));
  }

  #write([row, start, cells]: [number, number, Cell[]]): void {
    const texts = cells.flatMap(([text, , repeat = 1]) => Array.from({ length: repeat }, () => text));
    this.#rows[row]?.splice(start, texts.length, ...texts);
  }

  #scroll([top = 0, bottom = 0, left = 0, right = 0, by = 0]: number[]): void {
    const before = this.#rows.map((row) => row.slice(left, right));
    for (let row = Math.max(top, top - by); row < Math.min(bottom, bottom - by); row++)
      this.#rows[row]?.splice(left, right - left, ...(before[row + by] ?? []));
  }
}
