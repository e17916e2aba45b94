/** Writes docs/openapi.json from the hub's routes. Run it with `node --import tsx .scripts/openapi.ts`. */
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { openApiDocument } from '../server/hub/openapi/document.ts';

const filepath = fileURLToPath(new URL('../docs/openapi.json', import.meta.url));
const options = { ...(await resolveConfig(filepath)), filepath };
writeFileSync(filepath, await format(JSON.stringify(openApiDocument()), options));
