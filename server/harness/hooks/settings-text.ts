/** Finds, adds and removes Band's hooks in the text of Claude Code's settings, and changes no other character. */
import { join } from 'node:path';
import { getNodePath, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { configFolderOf } from '../claude-code/folders.ts';
import type { Environment } from '../coding-agent.ts';
import { hookEvents } from './events.ts';
import { append, items, member, removeChild, replace, textOf } from './json-edits.ts';
import { isNotifyCommand } from './launcher.ts';

/**
 * The text of what was empty before Band added to it, by dotted path, which for the whole object is empty.
 * Removal puts these back, and takes away any other list or object that it empties.
 */
export type Empties = Record<string, string>;

/** The message says how to mend the text at `offset`. */
export class SettingsMistake extends Error {
  constructor(
    readonly offset: number,
    fix: string,
  ) {
    super(fix);
  }
}

export interface Findings {
  state: 'installed' | 'partial' | 'absent';
  /** Whether the file turns every hook off. */
  disabled: boolean;
}

export function settingsFile(environment: Environment): string {
  return join(configFolderOf({ environment }), 'settings.json');
}

/** Throws a `SettingsMistake` for text that hooks cannot be added to. */
export function inspectHooks(text: string, command: string): Findings {
  const root = parse(text);
  checkShape(root);
  const isComplete = hookEvents.every((event) => {
    const found = bandHooks(root, event);
    return found.length === 1 && found.every((hook) => isCurrent(hook, command));
  });
  return {
    state: isComplete ? 'installed' : allBandHooks(root).length > 0 ? 'partial' : 'absent',
    disabled: member(root, 'disableAllHooks')?.value === true,
  };
}

/** Leaves each event with exactly one hook of Band's, which runs `command`. */
export function withHooks(original: string, command: string): { text: string; empties: Empties } {
  checkShape(parse(original));
  const group = { hooks: [{ type: 'command', command }] };
  const empties: Empties = {};
  let text = original;
  const add = (container: Node, addition: object): void => {
    if (!container.children?.length) empties[pathOf(container)] = textOf(text, container);
    text = append(text, container, addition);
  };

  for (const event of hookEvents) {
    const root = parse(text);
    const hooks = member(root, 'hooks');
    const list = member(hooks, event);
    if (!hooks) add(root, { hooks: { [event]: [group] } });
    else if (!list) add(hooks, { [event]: [group] });
    else if (!bandHooks(root, event).some((hook) => isCurrent(hook, command))) add(list, [group]);

    text = removeEach(text, {}, (now) => {
      const found = bandHooks(now, event);
      const kept = found.find((hook) => isCurrent(hook, command));
      return found.find((hook) => hook !== kept);
    });
  }
  return { text, empties };
}

export function withoutHooks(text: string, empties: Empties): string {
  return removeEach(text, { '': '{}', ...empties }, (root) => allBandHooks(root)[0]);
}

/** Strictly, because Claude Code ignores a whole file that has a comment or a trailing comma. */
function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (errors[0] || !root) {
    const fix = 'This is not valid JSON, which allows no comments or trailing commas. Correct it.';
    throw new SettingsMistake(errors[0]?.offset ?? 0, fix);
  }
  if (root.type !== 'object')
    throw new SettingsMistake(root.offset, 'Put the settings inside one pair of { }.');
  return root;
}

function checkShape(root: Node): void {
  const hooks = member(root, 'hooks');
  if (hooks && hooks.type !== 'object') {
    throw new SettingsMistake(hooks.offset, '"hooks" must be an object in { }. Correct it or remove it.');
  }
  for (const event of hookEvents) {
    const list = member(hooks, event);
    if (list && list.type !== 'array') {
      throw new SettingsMistake(list.offset, `"${event}" must be a list in [ ]. Correct it or remove it.`);
    }
  }
}

function allBandHooks(root: Node): Node[] {
  const events = member(root, 'hooks')?.children ?? [];
  return events.flatMap(({ children }) => bandHooks(root, String(children?.[0]?.value)));
}

function bandHooks(root: Node, event: string): Node[] {
  const groups = items(member(member(root, 'hooks'), event));
  return groups
    .flatMap((group) => items(member(group, 'hooks')))
    .filter((hook) => {
      const command: unknown = member(hook, 'command')?.value;
      return typeof command === 'string' && isNotifyCommand(command);
    });
}

/** A matcher or a condition would hide some of the events. */
function isCurrent(hook: Node, command: string): boolean {
  const matcher: unknown = member(hook.parent?.parent?.parent, 'matcher')?.value ?? '';
  return (
    member(hook, 'type')?.value === 'command' &&
    member(hook, 'command')?.value === command &&
    !member(hook, 'if') &&
    (matcher === '' || matcher === '*')
  );
}

function removeEach(original: string, empties: Empties, next: (root: Node) => Node | undefined): string {
  let text = original;
  for (let hook = next(parse(text)); hook; hook = next(parse(text))) {
    const list = hook.parent;
    // A group is nothing without hooks, whatever its matcher.
    const group = list?.children?.length === 1 ? list.parent?.parent : undefined;
    text = removeUpwards(text, group ?? hook, empties);
  }
  return text;
}

function removeUpwards(text: string, child: Node, empties: Empties): string {
  const container = child.parent;
  if (container?.children?.length !== 1) return removeChild(text, child);
  const earlier = empties[pathOf(container)];
  if (earlier !== undefined) return replace(text, container, earlier);
  return removeUpwards(text, container.parent ?? container, empties);
}

function pathOf(node: Node): string {
  return getNodePath(node).join('.');
}
