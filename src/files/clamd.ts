import { isAbsolute } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { Refusal } from '../model/refusal.ts';

const SCAN_MS = 60_000;

/** Returns only if the ClamAV at `address`, a socket's path or HOST:PORT, calls the content clean. */
export async function scanWithClamd(address: string, content: AsyncIterable<Buffer>) {
  const stream = Readable.from(content, { objectMode: false }).on('error', () => {});
  const finished = new AbortController();
  const verdict = await Promise.race([
    scan(address, stream),
    setTimeout(SCAN_MS, undefined, { signal: finished.signal }),
  ]).catch(() => undefined);
  finished.abort();
  stream.destroy();

  if (verdict?.isInfected === false) return;
  throw verdict?.isInfected
    ? new Refusal(
        'denied',
        `The virus scanner found ${verdict.viruses.join(', ') || 'malware'} in a download, so it was deleted.`,
        'Do not try to get it another way. Tell the user.',
      )
    : new Refusal(
        'unavailable',
        'The virus scanner is down or could not scan a download, so it was not saved.',
        'Tell the operator, then download it again.',
      );
}

async function scan(address: string, stream: Readable) {
  const { default: NodeClam } = await import('clamscan');
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  const daemon = isAbsolute(address) ? { socket: address } : { host, port: Number(port) };
  const scanner = await new NodeClam().init({
    clamscan: { active: false },
    // With no path, the library looks for no program of ClamAV's to run.
    clamdscan: { ...daemon, path: '', localFallback: false, bypassTest: true, timeout: SCAN_MS },
  });
  return scanner.scanStream(stream);
}
