import { extname } from 'node:path';
import { visibleText } from '../guards/text.ts';

export const MAX_NAME_BYTES = 200;
const MAX_EXTENSION = 17;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(?:\.|$)/i;

/** The last part of a name, as one ordinary, visible file on any system. It may be empty. */
export function plainName(asked: string): string {
  const name = visibleText(asked)
    .split(/[/\\]/)
    .at(-1)!
    .replace(/\s+/g, ' ')
    .replace(/[<>:"|?*$`]+/g, '-')
    .replace(/^[ .-]+/, '')
    .replace(/(?<![ .])[ .]+$/, '');
  return WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}

/** A name for what a page has called `suggested`. A long one is cut before its extension. */
export function downloadName(suggested: string): string {
  const name = plainName(suggested) || 'download';
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  const ending = extname(name).length <= MAX_EXTENSION ? extname(name) : '';
  // One byte is left for the mark that the name of a device gets.
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(ending) - 1);
  return plainName(name.slice(0, new TextEncoder().encodeInto(name, room).read) + ending);
}

/** In lower case, without its dot. */
export function extensionOf(name: string): string {
  return extname(name).slice(1).toLowerCase();
}
