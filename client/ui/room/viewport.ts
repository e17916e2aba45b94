/**
 * The geometry of the virtual list. The person's place is kept as rows, never as pixels, so pages that come or go
 * and rows that change height move nothing that is in sight.
 */
import { estimateHeight, type Row } from './rows.ts';

/** How far beyond each edge rows are drawn. */
const OVERSCAN_PIXELS = 600;
const NEAR_END_PIXELS = 24;

type Position =
  | { at: 'end' }
  | { at: 'centre'; id: string }
  /** The first of them that still exists keeps its distance from the top edge. */
  | { at: 'rows'; anchors: { id: string; offset: number }[] };

/** Indexes, both included. */
export interface Range {
  first: number;
  last: number;
}

export class Viewport {
  private rows: Row[] = [];
  private reachesLatest = true;
  private heights = new Map<string, number>();
  /** Each row's top, and then the bottom of the last. */
  private tops = [0];
  private position: Position = { at: 'end' };
  private height = window.innerHeight;
  /** As last read or written. Any other value means that the person has scrolled. */
  private scrollTop = 0;
  /** A hidden element has no size, and forgets how far it was scrolled. */
  private isHidden = false;

  get isFollowing(): boolean {
    return this.position.at === 'end';
  }

  get isAtLatest(): boolean {
    return this.reachesLatest && this.maximum - this.wantedTop() <= NEAR_END_PIXELS;
  }

  setRows(rows: Row[], reachesLatest: boolean): void {
    this.reachesLatest = reachesLatest;
    if (rows === this.rows) return;
    this.rows = rows;
    const ids = new Set(rows.map(({ id }) => id));
    for (const id of this.heights.keys()) if (!ids.has(id)) this.heights.delete(id);
    this.layOut();
  }

  follow(): void {
    this.position = { at: 'end' };
  }

  centre(id: string): void {
    this.position = { at: 'centre', id };
  }

  /** Stays with the rows that are in sight. */
  hold(): void {
    const { first, last } = this.rangeAt(this.scrollTop, 0);
    const anchors = this.rows
      .slice(first, last + 1)
      .map(({ id }, index) => ({ id, offset: this.topOf(first + index) - this.scrollTop }));
    // A row that was never drawn is about to change its height.
    const measured = anchors.filter(({ id }) => this.heights.has(id));
    this.position = { at: 'rows', anchors: measured.length > 0 ? measured : anchors };
  }

  /** Call it before the rows change too: the scroll event comes a frame late. */
  readScroll(scroller: HTMLElement): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (scrollTop === this.scrollTop || clientHeight === 0 || this.isHidden) return;
    const slack = scrollTop > this.scrollTop ? NEAR_END_PIXELS : 1;
    const end = Math.min(scrollHeight - clientHeight, this.maximum);
    this.scrollTop = scrollTop;
    if (this.reachesLatest && end - scrollTop <= slack) this.follow();
    else this.hold();
  }

  measure(scroller: HTMLElement, drawn: Iterable<[id: string, element: HTMLElement]>): void {
    this.isHidden = scroller.clientHeight === 0;
    if (this.isHidden) return;
    this.height = scroller.clientHeight;
    for (const [id, element] of drawn) this.heights.set(id, element.getBoundingClientRect().height);
    this.layOut();
  }

  writeScroll(scroller: HTMLElement): void {
    if (this.isHidden) return;
    const top = this.wantedTop();
    if (Math.abs(scroller.scrollTop - top) >= 1) scroller.scrollTop = top;
    this.scrollTop = scroller.scrollTop;
    const { position } = this;
    if (position.at !== 'rows') return;
    if (this.reachesLatest && this.maximum - top < 1) this.follow();
    else if (!position.anchors.some(({ id }) => this.heights.has(id))) this.hold();
  }

  inSight(): Range {
    return this.isHidden ? { first: 0, last: -1 } : this.rangeAt(this.wantedTop(), 0);
  }

  toDraw(): Range {
    return this.rangeAt(this.wantedTop(), OVERSCAN_PIXELS);
  }

  topOf(index: number): number {
    return this.tops[index] ?? 0;
  }

  private get maximum(): number {
    return Math.max(0, this.topOf(this.rows.length) - this.height);
  }

  private layOut(): void {
    let bottom = 0;
    this.tops = [0, ...this.rows.map((row) => (bottom += this.heights.get(row.id) ?? estimateHeight(row)))];
  }

  private wantedTop(): number {
    const { position } = this;
    const clamp = (top: number): number => Math.max(0, Math.min(top, this.maximum));
    if (position.at === 'end') return this.maximum;
    for (const anchor of position.at === 'rows' ? position.anchors : [position]) {
      const index = this.rows.findIndex(({ id }) => id === anchor.id);
      if (index < 0) continue;
      const spare = this.height - (this.topOf(index + 1) - this.topOf(index));
      return clamp(this.topOf(index) - ('offset' in anchor ? anchor.offset : Math.max(0, spare / 2)));
    }
    return clamp(this.scrollTop);
  }

  private rangeAt(top: number, margin: number): Range {
    const first = this.rows.findIndex((_, index) => this.topOf(index + 1) > top - margin);
    const last = this.rows.findLastIndex((_, index) => this.topOf(index) < top + this.height + margin);
    return { first: Math.max(first, 0), last };
  }
}
