import type { Duplex } from 'node:stream';
import { PARTIAL, type Hatch } from './hatch.ts';

export const JAIL_DOWNLOADS = '/downloads';
export const JAIL_UPLOADS = '/uploads';

const NUMBER_BYTES = 16;

/**
 * A shell loop in the jail moves the files. So the broker opens no path that the browser could
 * have turned into a link, and needs no right to enter the jail's mounts.
 */
export const CLERK = `
answer() { printf %0${NUMBER_BYTES}d "$1"; }
while read -r verb size && IFS= read -r file; do
  case $verb in
    size) if [ -f "$file" ]; then answer $(wc -c <"$file"); else answer -1; fi ;;
    read) cat "$file" /dev/zero | head -c "$size" ;;
    remove) rm -f "$file" "$file${PARTIAL}"; answer 0 ;;
    write)
      mkdir -p "\${file%/*}"
      answer 0
      head -c "$size" | { cat >"$file" || { cat >/dev/null; rm -f "$file"; false; }; }
      answer $? ;;
  esac
done`;

/** The broker's end of the talk with the clerk: one request at a time, and answers of known length. */
export class ClerkHatch implements Hatch {
  readonly downloads = JAIL_DOWNLOADS;
  readonly #chunks: AsyncIterator<Buffer>;
  #turn: Promise<void> = Promise.resolve();

  constructor(private readonly channel: Duplex) {
    this.#chunks = channel[Symbol.asyncIterator]();
  }

  async *read(id: string): AsyncIterable<Buffer> {
    const done = await this.#takeTurn();
    let left = 0;
    try {
      const file = `${JAIL_DOWNLOADS}/${id}`;
      this.#request('size', file);
      const size = await this.#number();
      if (!(size >= 0)) throw new Error('The download is not in the jail.');
      this.#request('read', file, (left = size));
      while (left > 0) {
        const chunk = await this.#next();
        left -= chunk.length;
        yield chunk;
      }
    } finally {
      // What the reader did not want would be taken for the next answer.
      void this.#skip(left).then(done, done);
    }
  }

  async discard(id: string): Promise<void> {
    const done = await this.#takeTurn();
    this.#request('remove', `${JAIL_DOWNLOADS}/${id}`);
    await this.#number().then(done, done);
  }

  async stage(folder: string, name: string, data: Buffer): Promise<string> {
    const done = await this.#takeTurn();
    try {
      const file = `${JAIL_UPLOADS}/${folder}/${name}`;
      this.#request('write', file, data.length);
      await this.#number();
      this.channel.write(data);
      if ((await this.#number()) !== 0) throw new Error('The upload could not be written.');
      return file;
    } finally {
      done();
    }
  }

  async #takeTurn(): Promise<() => void> {
    const earlier = this.#turn;
    let done = () => {};
    this.#turn = new Promise((resolve) => (done = resolve));
    await earlier;
    return () => done();
  }

  #request(verb: string, file: string, size = 0): void {
    if (file.includes('\n')) throw new Error('A path for the clerk is one line.');
    this.channel.write(`${verb} ${size}\n${file}\n`);
  }

  async #number(): Promise<number> {
    let text = '';
    while (text.length < NUMBER_BYTES) text += (await this.#next()).toString('latin1');
    return Number(text);
  }

  async #skip(bytes: number): Promise<void> {
    for (let left = bytes; left > 0;) left -= (await this.#next()).length;
  }

  async #next(): Promise<Buffer> {
    const { done, value } = await this.#chunks.next();
    if (done) throw new Error('The jail has ended.');
    return value;
  }
}
