// A program of its own, which runs in a jail: a PDF on descriptor 3, its text on stdout.
import { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { getDocumentProxy } from 'unpdf';
import { NEEDS_PASSWORD } from './pdf-status.ts';

const data = new Uint8Array(await buffer(new Socket({ fd: 3, writable: false })));
const pdf = await getDocumentProxy(data, { verbosity: 0 }).catch((error: Error) =>
  process.exit(error.name === 'PasswordException' ? NEEDS_PASSWORD : 1),
);
// Page by page, so that what was read before a limit is not lost.
for (let number = 1; number <= pdf.numPages; number++) {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
  const words = text.join('').trim();
  if (words !== '') {
    const part = `[page ${number} of ${pdf.numPages}]\n${words}\n`;
    await new Promise((resolve) => process.stdout.write(part, resolve));
  }
  page.cleanup();
}
