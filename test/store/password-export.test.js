import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readExport } from '../../src/store/password-export.ts';
import { fixture, useHome } from './home.js';

const home = useHome();
const shop = { origin: 'https://shop.example', username: 'ann', password: ' p,"w;ß ' };
const totp = expect.stringMatching(/^otpauth:\/\/totp\/.*secret=JBSWY3DPEHPK3PXP/);
const exported = (name) => readExport(fixture(`exports/${name}.csv`));

function read(text) {
  writeFileSync(home.state('export.csv'), text);
  return readExport(home.state('export.csv'));
}

test('Chrome', () => {
  expect(exported('chrome')).toMatchObject([
    { ...shop, name: 'shop.example' },
    { name: 'shop.example-2', username: 'bob', password: 'bob-secret' },
    { name: 'mail.example', origin: 'https://mail.example:8443' },
    { problem: 'It has no web address.' },
    { problem: expect.stringMatching(/plain http/) },
  ]);
});

test('Firefox', () => {
  expect(exported('firefox')).toMatchObject([
    { ...shop, name: 'shop.example' },
    { problem: 'It has no web address.' },
  ]);
});

test('Bitwarden', () => {
  expect(exported('bitwarden')).toMatchObject([
    { ...shop, name: 'my-shop', totp },
    { problem: 'It has no web address.' },
    { origin: 'https://games.example', warning: expect.stringMatching(/not standard TOTP/) },
  ]);
});

test('1Password', () => {
  expect(exported('1password')).toMatchObject([
    { ...shop, name: '我的商店', totp },
    { problem: 'It has no password.' },
  ]);
});

test.each([
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['empty rows', (text) => `\n${text.replaceAll('\n', '\n\n,,,,\n')}`],
  ['a title above', (text) => `My passwords\n${text}`],
  [
    'other headings',
    (text) => text.replace(/.*/, (line) => line.toUpperCase().replace(',', ' , ')),
  ],
  ['semicolons', (text) => text.replace(/(?<! p),/g, ';')],
])('a file with %s reads the same', (_, change) => {
  const text = readFileSync(fixture('exports/chrome.csv'), 'utf8');
  expect(read(change(text))).toEqual(exported('chrome'));
});

test('a row that does not fit the headings shows none of its cells', () => {
  const rows = read('url,username,password\na.example,ann,top,secret\na.example,secret\n');
  expect(rows.map(({ problem }) => /line \d/.exec(problem)[0])).toEqual(['line 2', 'line 3']);
  expect(JSON.stringify(rows)).not.toMatch(/top|secret/);
});

test.each([
  ['', /no row of headings/],
  ['a.example,ann,secret\n', /no row of headings/],
  ['url,username,password\n', /no accounts/],
  ['url, username, password\na.example, ann, secret\n', /spaces after its separators/],
  ['url,username,password,Password\na.example,ann,secret,b\n', /two columns named password/],
  ['url,username,password\na.example,ann,secret"x\n', /quote near line 2/],
  [Buffer.from('\ufeffurl,username,password', 'utf16le'), /not UTF-8/],
])('a bad file is refused without being quoted: %#', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
  expect(() => read(text)).not.toThrow(/secret/);
});
