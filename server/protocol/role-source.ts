/** Messages about the files and folders that give agents their roles. */
import * as z from 'zod';
import { defineRequest } from './define.ts';

/** Client to server. */
export const checkRoleSource = defineRequest('role/check', z.object({}), z.object({}));
