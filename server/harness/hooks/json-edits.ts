/**
 * Adds to and removes from JSON text so that each undoes the other exactly. jsonc-parser's own `modify`
 * formats the neighbouring lines anew.
 */
import type { Node } from 'jsonc-parser';
import { endOf, indentAt, laidOutLike } from '../../storage/json.ts';

/** The last of several with one name, as `JSON.parse` takes it. */
export function member(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return object.children?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1];
}

export function items(list: Node | undefined): Node[] {
  return list?.type === 'array' ? (list.children ?? []) : [];
}

/** `addition` is an array or object like `container`, with the one child to add. It is laid out as the text is. */
export function append(text: string, container: Node, addition: object): string {
  const last = container.children?.at(-1);
  const around = last ? container : container.parent?.parent;
  const isOneLine = around && !/[\r\n]/.test(textOf(text, around));
  const indent = indentAt(text, container.offset);
  const added = isOneLine ? JSON.stringify(addition) : laidOutLike(text, addition, indent);
  if (!last) return replace(text, container, added);
  return splice(text, endOf(last), endOf(last), `,${added.slice(1, -1).trimEnd()}`);
}

/** For an item or a property that has a sibling. */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? [];
  const index = siblings.indexOf(child);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  if (previous) return splice(text, endOf(previous), endOf(child), '');
  return splice(text, child.offset, next?.offset ?? endOf(child), '');
}

export function replace(text: string, node: Node, content: string): string {
  return splice(text, node.offset, endOf(node), content);
}

export function textOf(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}

function splice(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}
