/** The grammar of `band mcp`. */
import type { Command } from 'commander';
import { lazy, printing } from './declare.ts';

export function addMcp(program: Command): void {
  const mcp = program.command('mcp').description("list this folder's MCP servers, and sign in to them");
  printing(mcp, 'list', 'list the MCP servers that agents get here, and the stored authorizations').action(
    lazy(async () => (await import('../commands/mcp.ts')).list),
  );
  printing(mcp, 'authorize', "sign in to a server in Oh My Pi's configuration")
    .argument('<server>', 'its name or URL')
    .option('--no-browser', 'only print the link')
    .action(lazy(async () => (await import('../commands/mcp.ts')).authorize));
  printing(mcp, 'remove', "remove a server's stored authorization")
    .argument('<server>', 'its name or URL')
    .action(lazy(async () => (await import('../commands/mcp.ts')).remove));
  printing(mcp, 'revoke', "take back your yes to this folder's MCP servers")
    .argument('[file]', 'only this file, such as .vscode/mcp.json')
    .action(lazy(async () => (await import('../commands/mcp.ts')).revoke));
}
