/** Cuts a byte stream into messages that end in NUL, joining their bytes before decoding them. */
export class Framing {
  #parts: Buffer[] = [];
  #size = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onMessage: (text: string) => void,
    /** Gets the first bytes of a message that was dropped for its size. */
    private readonly onOversize: (head: string) => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0); end !== -1; end = chunk.indexOf(0, start)) {
      this.#keep(chunk.subarray(start, end));
      start = end + 1;
      const [parts, size] = [this.#parts, this.#size];
      this.#parts = [];
      this.#size = 0;
      if (size > this.maxBytes) this.onOversize(Buffer.concat(parts, 32).toString());
      else this.onMessage(Buffer.concat(parts).toString());
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  #keep(part: Buffer): void {
    if (this.#size <= this.maxBytes) this.#parts.push(part);
    this.#size += part.length;
  }
}
