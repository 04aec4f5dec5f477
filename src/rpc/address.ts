import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../model/refusal.ts';

/** A socket's path must fit `sun_path` with its final NUL: 104 bytes on macOS, 108 on Linux. */
const MAX_SOCKET_PATH = 103;

export interface Address {
  /** A Unix socket, or a named pipe on Windows. */
  socket: string;
  /** Held while a broker takes the socket. */
  lock: string;
}

/** Where one door of a project's broker listens. Creates the folder, and checks that it is private. */
export function doorAddress(runtime: string, project: string, door: string): Address {
  const digest = createHash('sha256').update(`${runtime}\0${project}`).digest('hex');
  const name = `${door}-${digest.slice(0, 16)}`;
  const uid = process.getuid?.();
  if (uid === undefined) {
    makeFolder(runtime);
    return { socket: `\\\\.\\pipe\\glovebox-${name}`, lock: join(runtime, `${name}.lock`) };
  }
  const fits = Buffer.byteLength(join(runtime, `${name}.sock`)) <= MAX_SOCKET_PATH;
  // Not TMPDIR: it may be long too, and it differs between the shells of one user.
  const folder = fits ? runtime : `/tmp/glovebox-${uid}`;
  makeFolder(folder);
  assertPrivate(folder, uid);
  return { socket: join(folder, `${name}.sock`), lock: join(folder, `${name}.lock`) };
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw socketRefusal(folder, error);
  }
}

/** Whoever can enter the folder can use the broker, or stand in for it and read what is typed. */
function assertPrivate(folder: string, uid: number): void {
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid) {
    throw new Refusal(
      'unavailable',
      `The socket folder ${folder} is a link, or belongs to another user.`,
      'Set GLOVEBOX_HOME to a short path in a folder of your own.',
    );
  }
  if (stats.mode & 0o077) {
    throw new Refusal(
      'unavailable',
      `The socket folder ${folder} is open to other users.`,
      'Set its mode to 700, then try again.',
    );
  }
}

export function socketRefusal(path: string, error: unknown): Refusal {
  const { code = 'unknown error' } = error as NodeJS.ErrnoException;
  return new Refusal(
    'unavailable',
    `The broker's socket cannot be used at ${path} (${code}).`,
    ['EPERM', 'EACCES', 'EROFS'].includes(code)
      ? "If this shell is in a sandbox that forbids it, use Glovebox's MCP tools, which run " +
          'outside. Otherwise set GLOVEBOX_HOME to a folder that you can write to.'
      : 'Check that GLOVEBOX_HOME names a folder on a local disk, then try again.',
  );
}
