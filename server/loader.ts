/** `main.cjs`: runs the server's bundle with V8's code cache, which saves compiling it at every start. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { writeAtomically } from './storage/atomic-write.ts';

/** By then the cache also holds the functions that answer a first request. */
const SAVE_AFTER_MS = 1000;
const DIGEST_BYTES = 20;

const bundle = fileURLToPath(new URL('server.cjs', import.meta.url));
// The editor's runtime and the person's Node may take turns. A rebuild replaces the folder, and the cache with it.
const cacheFile = `${bundle}.${process.arch}-${process.versions.v8}.cache`;

const digestOf = (bytes: Buffer): Buffer => createHash('sha1').update(bytes).digest();

/** V8 trusts a cache's bytes, and would crash on damaged ones. */
function readCache(): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const cache = stored.subarray(DIGEST_BYTES);
    return digestOf(cache).equals(stored.subarray(0, DIGEST_BYTES)) ? cache : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(script: Script): void {
  const cache = script.createCachedData();
  // Without it, the next start is only slower.
  writeAtomically(cacheFile, Buffer.concat([digestOf(cache), cache])).catch(() => undefined);
}

function compile(): Script {
  const source = `(function (require, __filename) {${readFileSync(bundle, 'ascii')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData: readCache() });
  // Undefined when there was none.
  if (script.cachedDataRejected !== false) setTimeout(saveCache, SAVE_AFTER_MS, script).unref();
  return script;
}

const run = compile().runInThisContext() as (require: NodeJS.Require, filename: string) => void;
run(createRequire(bundle), bundle);
