const flags = {
  allow: [
    '--allow <rule>',
    'a site the agent may open: example.com, *.example.com, an origin, or *',
  ],
  allowPrivate: ['--allow-private <origin>', 'a named origin that may have a private address'],
  allowAssets: [
    '--allow-assets <rule>',
    'a host that pages may load from but the agent may not open; @cdn is a built-in list',
  ],
  dev: ['--dev <origin>', 'your own app on loopback, such as localhost:3000-3010'],
  block: ['--block <rule>', 'a site that is refused whatever else allows it'],
  resolve: ['--resolve <host=ip>', 'use this address instead of DNS'],
  vpnFakeIp: ['--vpn-fake-ip', "accept a VPN's DNS answers from 198.18.0.0/15 for allowed names"],
  upstreamProxy: ['--upstream-proxy <url>', 'send traffic through this http or https proxy'],
  caFile: ['--ca-file <pem>', 'also trust the certificate authorities in this file'],
  workspace: ['--workspace <dir>', 'the folder whose pages may be previewed'],
  downloadDir: ['--download-dir <dir>', 'where files are saved'],
  locale: ['--locale <tag>', "the browser's language, such as en-GB"],
  timezone: ['--timezone <zone>', "the browser's time zone, such as Europe/Paris"],
  browser: ['--browser <path>', 'the Chromium to run'],
  isolation: ['--isolation <mode>', 'jail (the default on Linux) or proxy'],
  policy: ['--policy <file>', 'a YAML file with any of these settings'],
} as const;

/** A key of the settings, and of the YAML file. The schema must have exactly these. */
export type SettingKey = Exclude<keyof typeof flags, 'policy'>;

export const listKeys = [
  'allow',
  'allowPrivate',
  'allowAssets',
  'dev',
  'block',
  'resolve',
] as const;

export const policyFlags = Object.entries(flags).map(([key, [flag, description]]) => ({
  key,
  flag: flag as string,
  description: description as string,
  repeatable: listKeys.some((listKey) => listKey === key),
}));

/** `--allow-private` for `allowPrivate`. */
export function flagName(key: SettingKey): string {
  return flags[key][0].replace(/ .*/, '');
}
