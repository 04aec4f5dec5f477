/**
 * A set of ASCII names, packed into typed arrays. A `Set` of a million strings takes several times
 * as long to fill, and the garbage collector would go on walking it.
 */
export class NameSet {
  /** Each name, followed by a zero. */
  #bytes = new Uint8Array(1024);
  /** Offset 0 is left unused, so that it can mark a free slot. */
  #end = 1;
  /** Offsets into the bytes, by hash, with linear probing. At least half stay free. */
  #slots: Int32Array;
  #count = 0;

  constructor(expected: number) {
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * expected + 2)));
  }

  add(name: string): void {
    const slot = this.#slotOf(name);
    if (this.#slots[slot]) return;
    const start = this.#end;
    this.#end += name.length + 1;
    if (this.#end > this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#end);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    const bytes = this.#bytes;
    for (let at = 0; at < name.length; at++) bytes[start + at] = name.charCodeAt(at);
    this.#slots[slot] = start;
    if (++this.#count * 2 > this.#slots.length) this.#spread();
  }

  has(name: string): boolean {
    return this.#slots[this.#slotOf(name)] !== 0;
  }

  /** The slot that holds a name, or the free one where it belongs. The hash is FNV-1a. */
  #slotOf(name: string): number {
    let hash = 0x811c9dc5 | 0;
    for (let at = 0; at < name.length; at++)
      hash = Math.imul(hash ^ name.charCodeAt(at), 0x1000193);
    const mask = this.#slots.length - 1;
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (this.#slots[slot] && !this.#isAt(this.#slots[slot]!, name)) slot = (slot + 1) & mask;
    return slot;
  }

  #isAt(start: number, name: string): boolean {
    let at = 0;
    while (at < name.length && this.#bytes[start + at] === name.charCodeAt(at)) at++;
    return at === name.length && this.#bytes[start + at] === 0;
  }

  #spread(): void {
    const names = new TextDecoder().decode(this.#bytes.subarray(1, this.#end - 1)).split('\0');
    this.#slots = new Int32Array(4 * this.#slots.length);
    let start = 1;
    for (const name of names) {
      this.#slots[this.#slotOf(name)] = start;
      start += name.length + 1;
    }
  }
}
