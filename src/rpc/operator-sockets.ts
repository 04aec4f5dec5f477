import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmod, readdir, rename, rm } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { gloveboxPaths } from '../config/paths.ts';
import { operatorPlace, socketRefusal } from './address.ts';
import { Connection } from './connection.ts';
import type { OperatorRequests } from './operator-requests.ts';

const SUFFIX = '.sock';
const BROKER_ID = /^\d+-[\da-f]{4}$/;

/** The operator doors of this user's brokers. A broker's id is its process id and a random tail. */
export class OperatorSockets {
  readonly #place = operatorPlace(gloveboxPaths().runtime);

  /** Dead brokers too, until someone tries to connect to them. */
  async ids(): Promise<string[]> {
    const { folder, prefix } = this.#place;
    const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return [];
      throw socketRefusal(folder, error);
    });
    return names
      .filter((name) => name.startsWith(prefix) && name.endsWith(SUFFIX))
      .map((name) => name.slice(prefix.length, -SUFFIX.length));
  }

  /** Resolves to nothing when the broker has gone, and removes the socket that it left. */
  async connect(id: string): Promise<Connection<OperatorRequests> | undefined> {
    if (!BROKER_ID.test(id)) return undefined;
    const connection = await Connection.open<OperatorRequests>(this.#path(id));
    if (!connection) await this.remove(id);
    return connection;
  }

  /** Makes `server` listen under a new id. */
  async listen(server: Server): Promise<string> {
    const id = `${process.pid}-${randomBytes(2).toString('hex')}`;
    // A socket that is bound and not yet listening looks dead, so it gets its name last.
    const draft = process.platform === 'win32' ? undefined : this.#path(id, '.new');
    try {
      await once(server.listen(draft ?? this.#path(id)), 'listening');
      if (draft) await chmod(draft, 0o600).then(() => rename(draft, this.#path(id)));
    } catch (error) {
      throw socketRefusal(this.#path(id), error);
    }
    return id;
  }

  async remove(id: string): Promise<void> {
    // What cannot be removed is skipped again next time.
    await rm(this.#path(id)).catch(() => {});
  }

  /** Removes the sockets of brokers that were killed. */
  async sweep(): Promise<void> {
    await Promise.allSettled(
      (await this.ids()).map(async (id) => (await this.connect(id))?.close()),
    );
  }

  #path(id: string, suffix = SUFFIX): string {
    return join(this.#place.folder, this.#place.prefix + id + suffix);
  }
}
