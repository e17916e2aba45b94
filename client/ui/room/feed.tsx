/** The virtual list: an ARIA feed that draws only the rows near the view, and the one that has the focus. */
import { Component, createRef, type ComponentChildren, type VNode } from 'preact';
import { Icon } from '../controls.tsx';
import type { Destination } from '../state/room-visit.ts';
import type { Row } from './rows.ts';
import { Viewport, type Range } from './viewport.ts';

export interface FeedPlace {
  drawn: Range;
  inSight: Range;
  following: boolean;
}

interface FeedProps {
  rows: Row[];
  heldEntries: number;
  /** False while later pages exist. */
  reachesLatest: boolean;
  busy: boolean;
  destination: Destination;
  attributesOf: (row: Row) => { class: string; 'aria-label': string };
  draw: (row: Row) => ComponentChildren;
  onPlace: (place: FeedPlace) => void;
  onShowLatest: () => void;
  /** Ctrl+Home and Ctrl+End. */
  onLeave: (side: 'before' | 'after') => void;
}

const steps: Record<string, number> = { ArrowUp: -1, PageUp: -1, ArrowDown: 1, PageDown: 1 };

export class Feed extends Component<FeedProps> {
  private readonly scroller = createRef<HTMLDivElement>();
  private readonly viewport = new Viewport();
  private readonly resizes = new ResizeObserver(() => this.settle());
  private elements = new Map<string, HTMLElement>();
  private followed: Destination | undefined;
  private drawnOutline = '';
  private focusedId: string | undefined;
  /** The row that takes the focus as soon as it is drawn. */
  private awaitedId: string | undefined;

  override componentDidMount(): void {
    if (this.scroller.current) this.resizes.observe(this.scroller.current);
    this.componentDidUpdate();
  }

  override componentDidUpdate(): void {
    const drawn = [...(this.scroller.current?.querySelectorAll<HTMLElement>('[data-row]') ?? [])];
    const known = new Set(this.elements.values());
    for (const element of known) if (!element.isConnected) this.resizes.unobserve(element);
    for (const element of drawn) if (!known.has(element)) this.resizes.observe(element);
    this.elements = new Map(drawn.map((element) => [element.dataset.row ?? '', element]));
    this.settle();
    const awaited = this.elements.get(this.awaitedId ?? '');
    if (!awaited) return;
    this.awaitedId = undefined;
    awaited.focus({ preventScroll: true });
  }

  override componentWillUnmount(): void {
    this.resizes.disconnect();
  }

  override render(): VNode {
    const { rows, heldEntries, busy, attributesOf, draw } = this.props;
    const { viewport } = this;
    this.takeProps();
    const indexes = this.indexesToDraw();
    const tabStop = rows.find(({ id }) => id === this.focusedId) ?? rows[viewport.inSight().last];
    this.drawnOutline = this.outline();
    return (
      <>
        <div
          class="scroll timeline"
          tabIndex={-1}
          ref={this.scroller}
          onScroll={() => this.onScroll()}
          onKeyDown={(event) => this.onKeyDown(event)}
          onFocusIn={({ target }) => this.onFocusIn(target)}
          onFocusOut={({ relatedTarget }) => this.onFocusOut(relatedTarget)}
          // What unfolds grows downwards from under the pointer, also at the end.
          onClick={({ target }) => target instanceof Element && target.closest('summary') && viewport.hold()}
        >
          <div
            class="feed"
            role={rows.length > 0 ? 'feed' : 'group'}
            aria-label="Room"
            aria-busy={busy}
            data-held-entries={heldEntries}
            style={{ paddingBottom: this.gap(indexes.at(-1), rows.length) }}
          >
            {indexes.flatMap((index, order) => {
              const row = rows[index];
              if (!row) return [];
              return (
                <article
                  key={row.id}
                  {...attributesOf(row)}
                  data-row={row.id}
                  tabIndex={row === tabStop ? 0 : -1}
                  aria-posinset={index + 1}
                  aria-setsize={-1}
                  style={{ marginTop: this.gap(indexes[order - 1], index) }}
                >
                  {draw(row)}
                </article>
              );
            })}
          </div>
        </div>
        {!viewport.isAtLatest && (
          <button type="button" class="button jump-to-latest" onClick={() => this.showLatest()}>
            <Icon name="arrow-down" />
            Jump to latest
          </button>
        )}
      </>
    );
  }

  private takeProps(): void {
    const { rows, reachesLatest, destination } = this.props;
    const scroller = this.scroller.current;
    if (scroller) this.viewport.readScroll(scroller);
    this.viewport.setRows(rows, reachesLatest);
    const { focusedId } = this;
    if (focusedId !== undefined && !rows.some(({ id }) => id === focusedId)) {
      // Its page is let go. The list keeps the focus, and hands it back if the row returns.
      this.focusedId = undefined;
      if (scroller?.contains(document.activeElement)) {
        scroller.focus({ preventScroll: true });
        this.awaitedId = focusedId;
      }
    }
    if (destination === this.followed) return;
    this.followed = destination;
    if (destination.entryId === null) this.viewport.follow();
    else this.viewport.centre(destination.entryId);
    const hasFocus = scroller?.contains(document.activeElement);
    this.awaitedId = destination.entryId ?? (hasFocus ? rows.at(-1)?.id : undefined);
  }

  private indexesToDraw(): number[] {
    const { first, last } = this.viewport.toDraw();
    return this.props.rows.flatMap(({ id }, index) =>
      (index >= first && index <= last) || id === this.focusedId ? [index] : [],
    );
  }

  /** The space of the rows that lie between two drawn ones. */
  private gap(after: number | undefined, before: number): string {
    return `${this.viewport.topOf(before) - this.viewport.topOf((after ?? -1) + 1)}px`;
  }

  /** All that the geometry decides about the markup. */
  private outline(): string {
    return [this.indexesToDraw(), this.viewport.inSight().last, this.viewport.isAtLatest].join(' ');
  }

  private settle(): void {
    const { viewport } = this;
    const scroller = this.scroller.current;
    if (!scroller) return;
    viewport.measure(scroller, this.elements);
    viewport.writeScroll(scroller);
    if (this.outline() !== this.drawnOutline) return this.forceUpdate();
    this.props.onPlace({
      drawn: viewport.toDraw(),
      inSight: viewport.inSight(),
      following: viewport.isFollowing,
    });
  }

  private onScroll(): void {
    if (this.scroller.current) this.viewport.readScroll(this.scroller.current);
    this.settle();
  }

  private onFocusIn(target: EventTarget | null): void {
    const row = target instanceof Element ? target.closest<HTMLElement>('[data-row]') : null;
    if (!row || row.dataset.row === this.focusedId) return;
    this.focusedId = row.dataset.row;
    this.awaitedId = undefined;
    this.forceUpdate();
  }

  private onFocusOut(next: EventTarget | null): void {
    // Without a next element the window has lost the focus, and will bring it back to the same row.
    if (!(next instanceof Node) || this.scroller.current?.contains(next)) return;
    this.focusedId = undefined;
    this.awaitedId = undefined;
  }

  private onKeyDown(event: KeyboardEvent): void {
    const { key, target } = event;
    const { rows, onLeave } = this.props;
    const step = steps[key];
    const focused = rows.findIndex(({ id }) => id === this.focusedId);
    // Code and tool output scroll with these keys themselves.
    if (event.altKey || event.shiftKey || target instanceof HTMLPreElement) return;
    if (event.ctrlKey || event.metaKey) {
      if (key !== 'Home' && key !== 'End') return;
      onLeave(key === 'Home' ? 'before' : 'after');
    } else if (key === 'End') this.props.onShowLatest();
    else if (step === undefined || (key.startsWith('Arrow') && this.hasMoreToRead(step))) return;
    else this.focusRow(rows[focused < 0 ? this.viewport.inSight().first : focused + step]);
    event.preventDefault();
  }

  /** An arrow first scrolls through a row that is taller than the view. */
  private hasMoreToRead(step: number): boolean {
    const row = this.elements.get(this.focusedId ?? '')?.getBoundingClientRect();
    const view = this.scroller.current?.getBoundingClientRect();
    if (!row || !view || row.height <= view.height) return false;
    return step > 0 ? row.bottom > view.bottom + 1 : row.top < view.top - 1;
  }

  private focusRow(row: Row | undefined): void {
    if (!row) return;
    const element = this.elements.get(row.id);
    if (element) element.scrollIntoView({ block: 'nearest' });
    else this.viewport.centre(row.id);
    this.awaitedId = row.id;
    this.forceUpdate();
  }

  private showLatest(): void {
    // The button is about to go.
    this.scroller.current?.focus({ preventScroll: true });
    this.props.onShowLatest();
  }
}
