import { X509Certificate } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { readTextFile } from '../config/text-file.ts';
import { Refusal } from '../model/refusal.ts';
import { StartFailure } from './failure.ts';
import type { HomeFile } from './process.ts';
import { execute, findProgram } from './programs.ts';

/** The files of an NSS database that trusts each certificate in `caFile` to vouch for servers. */
export async function trustFiles(caFile: string): Promise<HomeFile[]> {
  if (process.platform !== 'linux') {
    throw new Refusal(
      'unavailable',
      "Here Chromium trusts only the system's certificate store, so a CA file cannot be added.",
      'Ask the operator to add the CA to that store, and to start Glovebox without a CA file.',
    );
  }
  const certificates = readCertificates(caFile);
  const certutil = findProgram('certutil');
  if (!certutil) throw new StartFailure('no_certutil');

  const cwd = await mkdtemp(path.join(tmpdir(), 'glovebox-trust-'));
  try {
    await Promise.all(certificates.map(({ raw }, n) => writeFile(path.join(cwd, `ca${n}`), raw)));
    const batch = certificates.map((_, n) => `-A -n ca${n} -t C,, -i ca${n}\n`);
    await writeFile(path.join(cwd, 'batch'), ['-N --empty-password\n', ...batch].join(''));
    await execute(certutil, ['-B', '-d', 'sql:.', '-i', 'batch'], { cwd }).catch(() => {
      throw unusable('holds a certificate that certutil rejects');
    });
    return await Promise.all(
      ['cert9.db', 'key4.db'].map(async (name) => ({
        name: `.pki/nssdb/${name}`,
        content: await readFile(path.join(cwd, name)),
      })),
    );
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

function readCertificates(caFile: string): X509Certificate[] {
  const blocks = readTextFile(caFile).match(
    /-----BEGIN CERTIFICATE-----[^-]*(-----END CERTIFICATE-----)?/g,
  );
  if (!blocks) throw unusable('holds no PEM certificate');
  return blocks.map((block, index) => {
    try {
      return new X509Certificate(block.replace(/\s*[\r\n]\s*/g, '\n'));
    } catch {
      throw unusable(`is damaged at certificate ${index + 1}`);
    }
  });
}

function unusable(why: string): Refusal {
  return new Refusal(
    'invalid_policy',
    `The CA file ${why}.`,
    'Ask the operator to name a PEM file of one or more CA certificates.',
  );
}
