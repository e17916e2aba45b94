/** The room tool that brings an attachment to where the agent's own tools can read it. */
import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import { count } from '../../protocol/index.ts';
import type { Seat } from '../services.ts';
import { privateFolder } from '../session/tool-process.ts';
import { defineTool } from './define.ts';

const INLINE_BYTES = 30_000;

export function fileTools(seat: Seat): RoomTool[] {
  return [
    defineTool(
      'read_attachment',
      "Get a message's attachment: a path to read it at, and its text if that is short.",
      { id: z.string().describe('The first word of the attachment attribute') },
      async (input) => {
        const id = /^[\w-]+/.exec(input.id.trim())?.[0];
        if (!id)
          throw new Error("That is no attachment's id. It is the first word of the attachment attribute.");
        // Beside the skills, which every tool may read without asking.
        const folder = join(privateFolder(seat), 'band', 'attachments', id);
        await mkdir(folder, { recursive: true });
        const { name, bytes } = await seat.hub.downloadFile(seat.roomId, id, join(folder, 'download'));
        const path = join(folder, `file-${name.replace(/[^\p{L}\p{N}._-]/gu, '_').slice(-60)}`);
        await rename(join(folder, 'download'), path);

        const heading = `${JSON.stringify(name)}, ${count(bytes)} bytes, is at ${path}`;
        const content = bytes <= INLINE_BYTES ? await readFile(path) : undefined;
        return content && isUtf8(content) && !content.includes(0)
          ? `${heading}\nIts text:\n${content.toString()}`
          : heading;
      },
    ),
  ];
}
