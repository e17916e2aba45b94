/** What a window does with files on a page's behalf, so that the page holds neither paths nor bytes. */
export type { ServerRequest } from './server-request.ts';
export { type FileSource, type Picked, Staging, type StagingOptions } from './staging.ts';
export { safeFileName } from './names.ts';
export { type Thumbnail, Thumbnails, type ThumbnailOptions } from './thumbnails.ts';
