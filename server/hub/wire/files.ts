/** The headers that travel with a file's bytes. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { storable, tooLong } from './fields.ts';

export const UNKNOWN_TYPE = 'application/octet-stream';
export const FILE_TOO_LARGE = `is over the limit of ${limits.attachmentBytes / 2 ** 20} MB a file`;

const NAME_CHARACTERS = 255;

/** Characters that would break a line, or turn "exe.png" around, are replaced. The rest stays as given. */
const FileName = z
  .string()
  .trim()
  .min(1, 'must not be blank')
  .max(NAME_CHARACTERS, tooLong(NAME_CHARACTERS))
  .overwrite((name) => name.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '\uFFFD'));

const EncodedFileName = z
  .string()
  .transform((encoded, context) => {
    try {
      return decodeURIComponent(encoded);
    } catch {
      context.addIssue({ code: 'custom', message: 'must be percent-encoded UTF-8' });
      return z.NEVER;
    }
  })
  .pipe(FileName);

const Sha256 = z
  .string('is required')
  .toLowerCase()
  .regex(/^[\da-f]{64}$/, 'must be 64 hex digits');

/** Without its parameters. */
const MediaType = z
  .string()
  .overwrite((type) => type.replace(/;.*/, '').trim().toLowerCase())
  .regex(/^[\w.+-]{1,100}\/[\w.+-]{1,100}$/)
  .catch(UNKNOWN_TYPE);

/** The published `x-file-name` holds only ASCII, so a header of ours carries any other name. */
export const UploadHeaders = z
  .object({
    'x-file-name': z
      .string('is required')
      .regex(/^[ -~]*$/, 'must be printable ASCII')
      .pipe(FileName),
    'x-team-file-name': EncodedFileName.optional(),
    'x-file-sha256': Sha256,
    'content-type': MediaType,
  })
  .transform((headers) => ({
    name: headers['x-team-file-name'] ?? headers['x-file-name'],
    content_type: headers['content-type'],
    sha256: headers['x-file-sha256'],
  }));

export const DownloadHeaders = z
  .object({ 'x-team-file-name': EncodedFileName, 'x-team-file-type': MediaType, 'x-file-sha256': Sha256 })
  .transform((headers) => ({
    name: headers['x-team-file-name'],
    contentType: headers['x-team-file-type'],
    sha256: headers['x-file-sha256'],
  }));

export function fileHeaders(name: string, sha256: string): Record<string, string> {
  return { 'x-file-name': asciiName(name), 'x-team-file-name': encodeName(name), 'x-file-sha256': sha256 };
}

export function asciiName(name: string): string {
  return name.replace(/[^\w .+-]/gu, '_');
}

/** Also escapes what `encodeURIComponent` leaves and a `filename*` parameter may not hold. */
export function encodeName(name: string): string {
  return encodeURIComponent(storable(name)).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}
