import { X509Certificate } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../model/refusal.ts';
import { endpointOf, parseOverride } from '../policy/host.ts';
import { parseRule } from '../policy/parse-rule.ts';
import type { RuleList } from '../policy/rule.ts';
import type { SettingKey } from './flags.ts';
import { readTextFile } from './text-file.ts';

/** The schema of one source of settings, whose relative paths start from `folder`. */
export function settingsSchema(folder: string) {
  const path = (check = (absolute: string) => absolute) =>
    text((written) => check(resolve(folder, written.replace(/^~(?=$|[/\\])/, homedir))));
  return z.strictObject({
    allow: rules('allow'),
    allowPrivate: rules('allowPrivate'),
    allowAssets: rules('allowAssets'),
    dev: rules('dev'),
    block: rules('block'),
    resolve: list(checkOverride),
    vpnFakeIp: z.boolean('It must be true or false.').optional(),
    upstreamProxy: text(checkProxy).optional(),
    caFile: path(checkCertificates).optional(),
    workspace: path(checkWorkspace).optional(),
    downloadDir: path().optional(),
    locale: text(checkLocale).optional(),
    timezone: text(checkTimezone).optional(),
    browser: path().optional(),
    isolation: z.enum(['jail', 'proxy'], 'It must be jail or proxy.').optional(),
  } satisfies Record<SettingKey, z.ZodType>);
}

/** What one file, or the flags, say. */
export type Layer = z.output<ReturnType<typeof settingsSchema>>;

/** Plain JSON, with defaults filled and paths absolute. */
export type Settings = Layer & Required<Pick<Layer, 'isolation' | 'vpnFakeIp'>>;

/** Text that `check` puts in its usual form, or refuses. */
function text(check: (value: string) => string) {
  return z
    .string('It must be text.')
    .trim()
    .min(1, 'It is empty.')
    .transform((value, context) => {
      try {
        return check(value);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        context.addIssue({ code: 'custom', message: error.message, params: { next: error.next } });
        return z.NEVER;
      }
    });
}

/** A list, or one entry by itself. YAML reads a bare dash as null, and a bare port as a number. */
function list(check: (entry: string) => string) {
  const entries = (value: unknown) =>
    [value]
      .flat()
      .filter((entry) => entry !== null)
      .map((entry) => (typeof entry === 'number' ? String(entry) : entry));
  return z.preprocess(entries, z.array(text(check))).default([]);
}

function rules(name: RuleList) {
  return list((entry) => {
    parseRule(name, entry);
    return entry;
  });
}

function refuse(cause: string, next: string): never {
  throw new Refusal('invalid_policy', cause, next);
}

function checkOverride(entry: string): string {
  const { host, address } =
    parseOverride(entry) ??
    refuse(`${JSON.stringify(entry)} is not HOST=IP.`, 'Write it like wiki.example.com=10.0.0.5.');
  return `${host}=${address}`;
}

function checkProxy(value: string): string {
  const url = URL.parse(value);
  if (url && endpointOf(url) && url.pathname + url.search + url.hash === '/') return url.href;
  // The value may hold a password, so it is not shown.
  return refuse(
    'It is not the address of an http or https proxy.',
    'Write it like http://USER:PASSWORD@proxy.example.com:3128, and percent-encode the password.',
  );
}

function checkCertificates(file: string): string {
  const pem = readTextFile(file);
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*(-----END CERTIFICATE-----)?/g) ?? [];
  const next = "Give the authority's certificate in PEM form.";
  if (blocks.length === 0) refuse(`${file} holds no PEM certificate.`, next);
  try {
    blocks.forEach((block) => new X509Certificate(block));
  } catch {
    refuse(`${file} holds a damaged certificate.`, next);
  }
  return file;
}

function checkWorkspace(folder: string): string {
  const next = "Name the project's own folder.";
  let real: string;
  try {
    real = realpathSync(folder);
  } catch {
    refuse(`${folder} does not exist or cannot be read.`, next);
  }
  const found = statSync(real);
  if (!found.isDirectory()) refuse(`${folder} is not a folder.`, next);
  const home = statSync(homedir(), { throwIfNoEntry: false });
  if (real === dirname(real) || (found.dev === home?.dev && found.ino === home.ino)) {
    refuse('The root and home folders cannot be the workspace.', next);
  }
  return folder;
}

function checkLocale(value: string): string {
  try {
    // Intl accepts any well-formed tag, even `english`, so ask whether it knows the language.
    const [known] = Intl.DateTimeFormat.supportedLocalesOf(value);
    if (known) return known;
  } catch {
    // A malformed tag gets the same refusal as an unknown one.
  }
  const posix = /^([a-z]{2,3})_([a-z]{2})\b/i.exec(value);
  const example = posix ? `${posix[1]}-${posix[2]}` : 'en-GB';
  return refuse(`${JSON.stringify(value)} is not a language tag.`, `Write it like ${example}.`);
}

function checkTimezone(value: string): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: value }).resolvedOptions();
    // Newer Node accepts offsets such as +01:00, which Chromium does not.
    if (/^[a-z]/i.test(timeZone)) return timeZone;
  } catch {
    // Refused below.
  }
  return refuse(`${JSON.stringify(value)} is not a time zone.`, 'Write it like Europe/Paris.');
}
