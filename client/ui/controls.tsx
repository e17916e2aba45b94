/** Small controls that look like the workbench's own. */
import type { ComponentChildren, VNode } from 'preact';

/** A codicon. With a `label` it carries meaning; without one it is decoration. */
export function Icon({ name, label }: { name: string; label?: string }): VNode {
  const classes = `codicon codicon-${name}${name === 'loading' ? ' codicon-modifier-spin' : ''}`;
  if (!label) return <span class={classes} aria-hidden="true" />;
  return <span class={classes} role="img" aria-label={label} title={label} />;
}

interface ButtonProps {
  /** Not `disabled`, which would drop the keyboard focus while a request runs. */
  unavailable?: boolean;
  onClick: () => void;
}

/** `label` is for a screen reader, where the words on the button do not say what it acts on. */
export function Button(
  props: ButtonProps & { primary?: boolean; label?: string; children: ComponentChildren },
): VNode {
  return (
    <button
      type="button"
      class={props.primary ? 'button primary' : 'button'}
      aria-label={props.label}
      {...pressable(props)}
    >
      {props.children}
    </button>
  );
}

/** An action inside a sentence or a list. */
export function LinkButton(
  props: ButtonProps & { label?: string; title?: string; children: ComponentChildren },
): VNode {
  return (
    <button
      type="button"
      class="link-button"
      aria-label={props.label}
      title={props.title}
      {...pressable(props)}
    >
      {props.children}
    </button>
  );
}

export function IconButton(props: ButtonProps & { icon: string; label: string }): VNode {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={props.label}
      title={props.label}
      {...pressable(props)}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export function Section(props: { title: string; action?: VNode; children: ComponentChildren }): VNode {
  return (
    <section class="section" aria-label={props.title}>
      <div class="section-header">
        <h2>{props.title}</h2>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}

export function Banner(props: {
  level: 'info' | 'warning' | 'error';
  text: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class={`banner ${props.level}`} role={props.level === 'error' ? 'alert' : 'status'}>
      <Icon name={props.level} />
      <div class="grow">
        <Sentence text={props.text} />
        {props.children && <div class="actions">{props.children}</div>}
      </div>
    </div>
  );
}

/** Band's own words, in which backticks mark a command. The rest is not Markdown: it may quote paths. */
export function Sentence({ text }: { text: string }): VNode {
  const parts = text.split(/`([^`\n]+)`/);
  return (
    <p class="plain">{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>
  );
}

export function Problem({ text }: { text: string | null }): VNode | null {
  return text ? <Banner level="error" text={text} /> : null;
}

export function Progress({ label }: { label: string }): VNode {
  return <div class="progress" role="progressbar" aria-label={label} />;
}

function pressable({ unavailable, onClick }: ButtonProps): object {
  return {
    'aria-disabled': unavailable,
    onClick(event: MouseEvent) {
      // The second click of a double click may land on the next approval's button, which nobody has read.
      if (!unavailable && event.detail < 2) onClick();
    },
  };
}
