/**
 * Points each coding tool at the scripted model and keeps it off the network. Settings go where a person's own
 * would be, so that the variables and overlays which Band's adapters use stay free.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Harness } from '../../server/protocol/vocabulary.ts';
import { installFolder, toolBinFolder } from './tools.ts';

interface Machine {
  modelUrl: string;
  home: string;
  temporary: string;
  signedIn: boolean;
}

type Variables = Record<string, string>;

/**
 * What Oh My Pi and OpenCode offer, as `scripted/<id>`. The first is their default, and Copilot's model.
 * Prices are dollars for a million tokens. Both take the efforts low, medium and high.
 */
const scriptedModels = [
  { id: 'scripted-1', name: 'Scripted One', prices: { input: 3, cachedInput: 0.3, output: 15 } },
  { id: 'scripted-2', name: 'Scripted Two', prices: { input: 1, cachedInput: 0.1, output: 5 } },
] as const;

const efforts = ['low', 'medium', 'high'];
const limits = { context: 200_000, output: 8000 };

/** Each writes the tool's files below `home`, and returns its variables. */
export const toolSetups: Record<Harness, (machine: Machine) => Variables> = {
  'claude-code': setUpClaudeCode,
  codex: setUpCodex,
  copilot: setUpCopilot,
  omp: setUpOmp,
  opencode: setUpOpenCode,
};

function setUpClaudeCode({ modelUrl, temporary, signedIn }: Machine): Variables {
  return {
    ANTHROPIC_BASE_URL: modelUrl,
    ...(signedIn && { ANTHROPIC_API_KEY: 'dummy' }),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_TMPDIR: temporary,
  };
}

function setUpCodex({ modelUrl, home, signedIn }: Machine): Variables {
  write(
    join(home, '.codex', 'config.toml'),
    `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "Scripted model"
base_url = "${modelUrl}/v1"
wire_api = "responses"
${signedIn ? 'env_key = "SCRIPTED_MODEL_KEY"' : 'requires_openai_auth = true'}
request_max_retries = 0
stream_max_retries = 0
`,
  );
  return signedIn ? { SCRIPTED_MODEL_KEY: 'dummy' } : {};
}

function setUpCopilot({ modelUrl, signedIn }: Machine): Variables {
  // Copilot unpacks over 200 MB into every cache that it has not seen.
  const common = {
    COPILOT_CACHE_HOME: join(installFolder('copilot'), 'unpacked'),
    COPILOT_AUTO_UPDATE: 'false',
  };
  // Its offline mode does not start without a provider, so a proxy that refuses everything stands in for it.
  if (!signedIn) return { ...common, HTTPS_PROXY: modelUrl, NO_PROXY: '127.0.0.1' };
  return {
    ...common,
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/copilot/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: scriptedModels[0].id,
  };
}

/** JSON is YAML too. */
function setUpOmp({ modelUrl, home, signedIn }: Machine): Variables {
  const folder = join(home, '.omp', 'agent');
  write(join(folder, 'config.yml'), {
    startup: { checkUpdate: false },
    marketplace: { autoUpdate: 'off' },
    dev: { autoqa: false },
    retry: { enabled: false },
    // Its default edits name lines by a hash from an earlier read, which one step cannot know.
    edit: { mode: 'replace' },
    disabledProviders: builtInOmpProviders(home),
    ...(signedIn && { modelRoles: { default: `scripted/${scriptedModels[0].id}` } }),
  });
  if (!signedIn) return {};
  const models = scriptedModels.map(({ id, name, prices }) => ({
    id,
    name,
    reasoning: true,
    thinking: { mode: 'effort', efforts },
    input: ['text', 'image'],
    contextWindow: limits.context,
    maxTokens: limits.output,
    cost: { input: prices.input, output: prices.output, cacheRead: prices.cachedInput, cacheWrite: 0 },
  }));
  write(join(folder, 'models.yml'), {
    providers: {
      scripted: { baseUrl: `${modelUrl}/omp/v1`, api: 'openai-completions', apiKey: 'dummy', models },
    },
  });
  return {};
}

let ompProviders: string[] | undefined;

/** Oh My Pi fetches a catalog for any provider that is not disabled by name, so its own package is asked for them. */
function builtInOmpProviders(home: string): string[] {
  const script = `
    import * as catalog from '@oh-my-pi/pi-catalog/provider-models';
    const described = catalog.PROVIDER_DESCRIPTORS.map((provider) => provider.providerId);
    console.log([...new Set([...described, ...catalog.MODELS_DEV_CATALOG_PROVIDER_IDS])].join(' '));`;
  ompProviders ??= execFileSync(join(toolBinFolder('omp'), 'bun'), ['--no-install', '--eval', script], {
    cwd: installFolder('omp'),
    env: { HOME: home },
    encoding: 'utf8',
  })
    .trim()
    .split(' ');
  return [...new Set([...ompProviders, 'ollama', 'llama.cpp', 'lm-studio'])];
}

function setUpOpenCode({ modelUrl, home, signedIn }: Machine): Variables {
  const baseURL = `${modelUrl}/opencode/v1`;
  const models = scriptedModels.map(({ id, name, prices }) => [
    id,
    {
      name,
      tool_call: true,
      reasoning: true,
      variants: Object.fromEntries(efforts.map((effort) => [effort, { reasoningEffort: effort }])),
      limit: limits,
      cost: { input: prices.input, output: prices.output, cache_read: prices.cachedInput },
    },
  ]);
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    name: 'Scripted',
    options: { baseURL, apiKey: 'dummy' },
    models: Object.fromEntries(models),
  };
  write(join(home, '.config', 'opencode', 'opencode.json'), {
    $schema: 'https://opencode.ai/config.json',
    share: 'disabled',
    ...(signedIn
      ? { model: `scripted/${scriptedModels[0].id}`, enabled_providers: ['scripted'], provider: { scripted } }
      : // With no account it turns to its makers' free models, so even those lead to the scripted one.
        { enabled_providers: ['opencode'], provider: { opencode: { options: { baseURL } } } }),
  });
  return {
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // It installs its plugin package in the background.
    npm_config_offline: 'true',
  };
}

function write(file: string, content: string | object): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}
