/** Messages about authorizing MCP servers. */
import * as z from 'zod';
import { defineRequest } from './define.ts';

/** Client to server. */
export const authorizeMcpServer = defineRequest('mcp/authorize', z.object({ url: z.string() }), z.null());
