const REASONS = {
  missing: 'There is no such file.',
  malformed: 'The path is not well formed, or holds NUL, a backslash or an encoded slash.',
  hidden: 'Files and folders whose names start with a dot are never served, nor is "..".',
  outside: 'A link leads out of the root of the preview.',
  not_web:
    'This kind of file is not web content. Source that needs compiling must be built first, or opened through its dev server.',
  not_regular: 'It is not a regular file.',
  no_index: 'The folder has no index.html, and folders are not listed.',
  unreadable: 'The file cannot be read.',
  service_worker: 'A preview may not install a service worker.',
  method: 'A preview is a static host: it answers only GET and HEAD.',
  inline: 'Inline html gets no files. Save the page in the workspace and preview it by path.',
  replaced: 'Newer inline pages have replaced this one. Preview its html again.',
};

/** Why a path gets no content. The message never quotes the path, which a page may have chosen. */
export class Unserved extends Error {
  constructor(
    readonly why: keyof typeof REASONS,
    advice?: string,
  ) {
    super(advice ? `${REASONS[why]} ${advice}` : REASONS[why]);
  }
}

export const isMissing = (error: unknown) => error instanceof Unserved && error.why === 'missing';

/** Puts an error of the file system in words that name no path. */
export function fromSystemError(error: unknown): Unserved {
  if (error instanceof Unserved) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(code)) return new Unserved('missing');
  return new Unserved(code === 'ENXIO' ? 'not_regular' : 'unreadable');
}
