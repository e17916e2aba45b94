/** One line of the results: Band's figure beside its baseline's, and whether it meets its target. */
export interface Row {
  measure: string;
  unit: 'ms' | 'MiB' | 'bytes' | 'requests';
  figure: number;
  baseline: { name: string; figure: number };
  /** With none, the row is only reported. */
  target?: { timesBaseline: number } | { timesFaster: number } | { atMost: number };
}

export function meetsTarget({ figure, baseline, target }: Row): boolean | undefined {
  if (!target) return undefined;
  if ('atMost' in target) return figure <= target.atMost;
  if ('timesFaster' in target) return figure * target.timesFaster <= baseline.figure;
  return figure <= baseline.figure * target.timesBaseline;
}

/** In Markdown, as the manual holds it. */
export function table(rows: Row[]): string {
  const heading = ['Measure', 'Band', 'Baseline', 'Ratio', 'Target', 'Met'];
  return [heading, heading.map(() => '---'), ...rows.map(cellsOf)]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function cellsOf(row: Row): string[] {
  const { measure, unit, figure, baseline, target } = row;
  const amount = (value: number) =>
    `${value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })}${unit === 'requests' ? '' : ` ${unit}`}`;
  const line = (ratio: string, wanted: string) => [
    measure,
    amount(figure),
    `${baseline.name}: ${amount(baseline.figure)}`,
    ratio,
    wanted,
    target ? (meetsTarget(row) ? 'yes' : '**no**') : '',
  ];
  if (target && 'atMost' in target) return line('', amount(target.atMost));
  if (target && 'timesFaster' in target)
    return line(`${(baseline.figure / figure).toFixed(1)}× faster`, `${target.timesFaster}× faster`);
  return line(`${(figure / baseline.figure).toFixed(2)}×`, target ? `${target.timesBaseline}×` : '');
}
