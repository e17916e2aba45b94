/** Comments on the lines of a change. Each is kept, also through a reload, until the room has it or it is discarded. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../server/protocol/index.ts';
import type { ServerConnection } from '../connection.ts';
import { hostedFolder } from '../hosted-folder.ts';
import { toastText } from '../toast-text.ts';
import { deliverComment, LineComment } from './deliver-comment.ts';
import { addressOf } from './documents.ts';

const UNSENT = 'band.unsentComments';
const Stored = z.array(LineComment.extend({ uri: z.string() }));

/** VS Code hands this very object to a command, with the `body` as the person has edited it. */
interface ShownComment extends vscode.Comment {
  thread: vscode.CommentThread;
  content: LineComment;
}

export class ChangeComments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('band.changes', 'Band');
  private readonly unsent = new Set<ShownComment>();
  private readonly lifetime = vscode.Disposable.from(
    this.controller,
    vscode.commands.registerCommand('band.sendComment', (reply: vscode.CommentReply) => this.add(reply)),
    vscode.commands.registerCommand('band.resendComment', (comment: ShownComment) => this.resend(comment)),
    vscode.commands.registerCommand('band.discardComment', (comment: ShownComment) => this.discard(comment)),
  );

  constructor(
    private readonly connection: ServerConnection,
    private readonly state: vscode.Memento,
  ) {
    this.controller.options = {
      prompt: 'Comment for the team',
      placeHolder: 'This goes to the author of the change, or to those you @mention.',
    };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document) =>
        addressOf(document.uri)?.isText ? [new vscode.Range(0, 0, lastLineOf(document), 0)] : [],
    };
    for (const { uri, ...content } of Stored.safeParse(state.get(UNSENT)).data ?? []) {
      const range = new vscode.Range(content.line - 1, 0, content.line + content.quote.length - 2, 0);
      const thread = this.controller.createCommentThread(vscode.Uri.parse(uri), range, []);
      show(this.append(thread, content), 'unsent', 'Not sent');
    }
  }

  dispose(): void {
    this.lifetime.dispose();
  }

  private async add({ thread, text }: vscode.CommentReply): Promise<void> {
    if (text.trim() === '') return;
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const { start, end } = thread.range ?? new vscode.Range(0, 0, 0, 0);
    const last = Math.min(end.line, lastLineOf(document));
    const first = Math.min(start.line, last);
    const quote = Array.from(
      { length: last - first + 1 },
      (_, offset) => document.lineAt(first + offset).text,
    );
    // Not awaited: VS Code empties the box once this returns, and would take along what was typed meanwhile.
    void this.send(this.append(thread, { line: first + 1, quote, text, idempotencyKey: randomUUID() }));
  }

  private async resend(comment: ShownComment): Promise<void> {
    if (comment.contextValue !== 'unsent') return;
    const text = typeof comment.body === 'string' ? comment.body : comment.body.value;
    // With the same key, a comment that did arrive before the connection was lost is stored once.
    if (text !== comment.content.text)
      comment.content = { ...comment.content, text, idempotencyKey: randomUUID() };
    await this.send(comment);
  }

  private async send(comment: ShownComment): Promise<void> {
    const address = addressOf(comment.thread.uri);
    if (!address) return;
    show(comment, 'sending', 'Sending…');
    try {
      await this.store();
      await hostedFolder(this.connection);
      const { mentions } = await deliverComment(this.connection, address, comment.content);
      this.unsent.delete(comment);
      show(comment, 'sent', `Sent to ${mentions.join(', ') || 'the chat'}`);
    } catch (error) {
      show(comment, 'unsent', 'Not sent');
      void vscode.window.showErrorMessage(toastText(`Your comment was not sent. ${errorMessage(error)}`));
    }
    await this.store();
  }

  private async discard(comment: ShownComment): Promise<void> {
    const { thread } = comment;
    this.unsent.delete(comment);
    thread.comments = thread.comments.filter((other) => other !== comment);
    if (thread.comments.length === 0) thread.dispose();
    await this.store();
  }

  private append(thread: vscode.CommentThread, content: LineComment): ShownComment {
    const mode = vscode.CommentMode.Preview;
    const comment: ShownComment = { thread, content, mode, body: content.text, author: { name: 'You' } };
    this.unsent.add(comment);
    thread.label = 'Comments for the team';
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    thread.comments = [...thread.comments, comment];
    return comment;
  }

  private store(): Thenable<void> {
    const stored = [...this.unsent].map(({ thread, content }) => ({
      ...content,
      uri: thread.uri.toString(),
    }));
    return this.state.update(UNSENT, stored);
  }
}

/** An unsent comment can be edited, since it may have been refused for its words. */
function show(comment: ShownComment, state: 'sending' | 'sent' | 'unsent', label: string): void {
  const mode = state === 'unsent' ? vscode.CommentMode.Editing : vscode.CommentMode.Preview;
  Object.assign(comment, { contextValue: state, label, mode, body: comment.content.text });
  // VS Code draws a thread again only when its list is assigned.
  comment.thread.comments = [...comment.thread.comments];
}

/** The editor shows an empty line after the final line break, which the file does not have. */
function lastLineOf(document: vscode.TextDocument): number {
  const last = document.lineCount - 1;
  return last > 0 && document.lineAt(last).text === '' ? last - 1 : last;
}
