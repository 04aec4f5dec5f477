import type { Operation } from './operation.ts';
import type { Tab } from './tab.ts';

/** The tab as it would be printed. */
export async function* printed(op: Operation, tab: Tab): AsyncIterable<Buffer> {
  const { stream } = await op.send(tab.cdp, 'Page.printToPDF', {
    transferMode: 'ReturnAsStream',
    printBackground: true,
    preferCSSPageSize: true,
  });
  const handle = stream!;
  try {
    for (let isOver = false; !isOver;) {
      const { data, base64Encoded, eof } = await op.send(tab.cdp, 'IO.read', { handle });
      yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      isOver = eof;
    }
  } finally {
    tab.cdp.post('IO.close', { handle });
  }
}
