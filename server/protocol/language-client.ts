/** Messages for editors that know Band only as a language server. */
import * as z from 'zod';
import { defineNotification } from './define.ts';

/** Client to server, before `initialize`; `band lsp` sends it. Turns on the standard LSP features. */
export const useLanguageFeatures = defineNotification('client/languageFeatures', z.object({}));
