import { parse } from 'node:path';
import { extensionOf } from './names.ts';

/** How much of a file's start decides its type. */
export const HEAD_BYTES = 256 * 1024;

const words = (list: string) => list.split(' ');

const TEXT = words(
  'txt text md log csv tsv json jsonl ndjson geojson xml yaml yml toml ics vcf bib ofx qif srt vtt',
);
const IMAGES = words('png apng jpg jpeg gif webp avif heic bmp tif tiff ico');
const ARCHIVES = words('zip docx xlsx pptx odt ods odp');

/** The extensions that are released, each with what its content may be. */
const RELEASED = new Map<string, readonly string[]>(
  (
    [
      [TEXT, ['text']],
      [IMAGES, IMAGES],
      [ARCHIVES, ARCHIVES],
      [['pdf'], ['pdf']],
      [['parquet'], ['parquet']],
      [['rtf'], ['text', 'rtf']],
      // Many sites export a table as text or HTML under an old Office name.
      [words('doc xls ppt'), ['cfb', 'text', 'rtf', ...ARCHIVES]],
    ] as const
  ).flatMap(([names, contents]) => names.map((name) => [name, contents] as const)),
);

const RUNNABLE = new Set(
  words(
    'exe dll scr pif cpl msi msix bat cmd ps1 vbs vbe js mjs jse wsf hta lnk reg sh bash zsh command desktop py pl rb php jar class apk dmg pkg deb rpm appimage elf macho wasm crx xpi docm xlsm pptm dotm xltm',
  ),
);
const SCRIPT_START = /^(?:\xef\xbb\xbf)?\s*(?:#! ?\/|@echo off|<\?php)/i;
const UTF16_MARK = /^(?:\xff\xfe|\xfe\xff)/;
const PROGRAM = 'It is a program or a script.';

/** What a file's first bytes say that it is: `text`, `script`, `unknown`, or a format's extension. */
export async function contentOf(head: Buffer): Promise<string> {
  const start = head.toString('latin1');
  if (SCRIPT_START.test(start)) return 'script';
  if (start.startsWith('%PDF-')) return 'pdf';
  // Short signatures also begin ordinary words, as BM does in a table of BMI values.
  if (!start.includes('\0')) return 'text';
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  if (UTF16_MARK.test(start) && found?.ext !== 'reg') return 'text';
  // Fixed-width exports pad their text with NULs, but have no other control characters.
  return found?.ext ?? (head.some((byte) => byte > 0 && byte < 9) ? 'unknown' : 'text');
}

/** Why a file needs the operator, if it does. `added` are the operator's further extensions. */
export function objectionTo(
  name: string,
  content: string,
  added: readonly string[],
): string | undefined {
  const extension = extensionOf(name);
  if (RUNNABLE.has(extension)) return added.includes(extension) ? undefined : PROGRAM;
  const isScript = content === 'text' && RUNNABLE.has(extensionOf(parse(name).name));
  if (isScript || content === 'script' || RUNNABLE.has(content))
    return 'It is a program or a script under another name.';
  const expected = RELEASED.get(extension);
  if (expected)
    return expected.includes(content) ? undefined : 'Its content is not what its name says.';
  return added.includes(extension) ? undefined : 'Its type is not one that is released.';
}

/** Gives a name without an extension the one that its content has, if that is a released format. */
export function withExtension(name: string, content: string): string {
  return extensionOf(name) === '' && content !== 'text' && RELEASED.has(content)
    ? `${name}.${content}`
    : name;
}
