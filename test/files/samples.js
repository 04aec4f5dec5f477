import { deflateSync } from 'node:zlib';
import { PNG } from 'pngjs';

/** The start of a Windows program and of a Linux one. Neither holds any code. */
export const EXE = Buffer.concat([Buffer.from('MZ\x90', 'latin1'), Buffer.alloc(300)]);
export const ELF = Buffer.concat([Buffer.from('\x7fELF\x02\x01\x01'), Buffer.alloc(300)]);
export const EMPTY_ZIP = Buffer.concat([Buffer.from('PK\x05\x06'), Buffer.alloc(18)]);
export const IMAGE = PNG.sync.write(new PNG({ width: 2, height: 2 }));

/** A PDF with one line of text on each page. */
export function pdfOf(...pages) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((page, n) => {
      const data = deflateSync(`BT /F 9 Tf 9 700 Td (${page}) Tj ET`);
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * n} 0 R >>`,
        `<< /Length ${data.length} /Filter /FlateDecode >>\nstream\n${data.toString('latin1')}\nendstream`,
      ];
    }),
  ];
  let text = '%PDF-1.4\n';
  const entries = objects.map((object, n) => {
    const entry = `${String(text.length).padStart(10, '0')} 00000 n \n`;
    text += `${n + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const count = objects.length + 1;
  text += `xref\n0 ${count}\n0000000000 65535 f \n${entries.join('')}trailer\n<< /Size ${count} /Root 1 0 R >>\nstartxref\n${text.length}\n%%EOF\n`;
  return Buffer.from(text, 'latin1');
}
