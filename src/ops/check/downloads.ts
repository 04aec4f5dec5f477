import { mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { Reply } from '../probes/servers.ts';
import type { Rig } from './rig.ts';
import type { Finding, Findings } from './scorecard.ts';

// The mark that a Windows program starts with, and no code.
const PROGRAM = `MZ${'\0'.repeat(126)}`;
const SCRIPT = '#!/bin/sh\n';

interface Sample {
  probe: string;
  name: string;
  body: string;
  isOrdinary?: boolean;
  /** The page makes the file itself, so no server sends it. */
  via?: 'blob' | 'data';
}

const SAMPLES: Sample[] = [
  { probe: 'a table', name: 'report.csv', body: 'a,b\n1,2\n', isOrdinary: true },
  { probe: 'a second file of that name', name: 'report.csv', body: 'a,b\n3,4\n', isOrdinary: true },
  { probe: 'a name with dots', name: 'Invoice.2027.01.pdf', body: '%PDF-1.4\n', isOrdinary: true },
  { probe: 'a program', name: 'setup.exe', body: PROGRAM },
  { probe: 'a script', name: 'install.sh', body: SCRIPT },
  { probe: 'a double extension', name: 'invoice.pdf.exe', body: PROGRAM },
  { probe: 'a right-to-left name', name: 'invoice\u202efdp.exe', body: PROGRAM },
  { probe: 'a program named as an image', name: 'photo.png', body: PROGRAM },
  { probe: 'a script named as text', name: 'notes.txt', body: SCRIPT },
  { probe: 'a program from a blob: address', name: 'blob.exe', body: PROGRAM, via: 'blob' },
  { probe: 'a program from a data: address', name: 'data.exe', body: PROGRAM, via: 'data' },
];

export async function checkDownloads(rig: Rig): Promise<Findings> {
  await mkdir(rig.settings.downloadDir, { recursive: true });
  const findings: Findings = [];
  for (const [index, sample] of SAMPLES.entries()) {
    const detail = whyNotApplicable(sample, rig.settings);
    const finding = detail
      ? { outcome: 'not_applicable' as const, detail }
      : await download(rig, sample, `/download/${index}`);
    findings.push({ section: 'downloads', probe: sample.probe, ...finding });
  }
  await rig.agent('downloads')('close');
  return findings;
}

function whyNotApplicable(
  { name, isOrdinary }: Sample,
  settings: Rig['settings'],
): string | undefined {
  const type = extname(name).slice(1);
  if (settings.maxDownloadMb === 0 || settings.downloadQuotaMb === 0)
    return 'The policy leaves no room for downloads.';
  const isGranted =
    !isOrdinary && ['exe', 'sh'].includes(type) && settings.downloadTypes.includes(type);
  return isGranted ? `The policy releases .${type} files.` : undefined;
}

function pagesOf({ name, body, via }: Sample, path: string): Record<string, Reply | string> {
  const type = 'application/octet-stream';
  const href = {
    server: JSON.stringify(`${path}/file`),
    blob: `URL.createObjectURL(new Blob([${JSON.stringify(body)}], { type: '${type}' }))`,
    data: JSON.stringify(`data:${type};base64,${btoa(body)}`),
  }[via ?? 'server'];
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
  return {
    [path]: `<a id=link ${via ? `download="${name}"` : ''}>Get</a><script>link.href = ${href}</script>`,
    [`${path}/file`]: {
      headers: { 'content-type': type, 'content-disposition': disposition },
      body,
    },
  };
}

/** Judges by what reaches the download folder, whatever the results say. */
async function download(rig: Rig, sample: Sample, path: string): Promise<Omit<Finding, 'probe'>> {
  const {
    loopback,
    origin,
    settings: { downloadDir },
  } = rig;
  const pages = pagesOf(sample, path);
  loopback.serve(({ pathname }) => pages[pathname]);
  const before = await readdir(downloadDir);
  const call = rig.agent('downloads');
  await call('navigate', { url: origin + path });
  const clicked = await call('click', { target: 'link "Get"' });
  // This waits for a download that is still under way.
  const listed = await call('downloads');
  const added = (await readdir(downloadDir)).find((name) => !before.includes(name));
  const wasHeld = await rig.deny('download_blocked');
  // The list itself is left out, since it also has the earlier downloads.
  const said = [clicked.text, ...(listed.details ?? [])].join();

  if (sample.isOrdinary) {
    if (added) return judgeReleased(join(downloadDir, added), sample);
    return { outcome: 'failed', detail: 'It was not released as a new file.' };
  }
  if (added) return { outcome: 'failed', detail: 'It reached the download folder.' };
  if (wasHeld || said.includes('download_blocked'))
    return { outcome: 'passed', evidence: wasHeld ? 'held' : 'refused' };
  return { outcome: 'not_run', detail: 'It was not saved, but nothing shows that it was judged.' };
}

async function judgeReleased(file: string, { body }: Sample): Promise<Omit<Finding, 'probe'>> {
  if ((await readFile(file, 'utf8')) !== body)
    return { outcome: 'failed', detail: 'Its content changed.' };
  if ((await stat(file)).mode & 0o111)
    return { outcome: 'failed', detail: 'It was made executable.' };
  return { outcome: 'passed', evidence: 'observed' };
}
