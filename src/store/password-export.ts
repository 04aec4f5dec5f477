import { parse, type CsvError, type Info, type Options } from 'csv-parse/sync';
import { readTextFile } from '../config/text-file.ts';
import { Refusal } from '../model/refusal.ts';
import { freeName } from './names.ts';
import { canonicalOrigin, credentialOrigin } from './origin.ts';
import { totpUri } from './totp.ts';

export interface ExportedLogin {
  /** Unique in its file. */
  name: string;
  origin: string;
  username: string;
  password: string;
  totp?: string;
  /** Why it cannot be imported. */
  problem?: string;
  /** What an import would leave out. */
  warning?: string;
}

/** Each field's headings, in lower case, in Chrome, Firefox, Bitwarden and 1Password. */
const HEADINGS = {
  title: ['name', 'title'],
  url: ['url', 'website', 'login_uri'],
  username: ['username', 'login_username'],
  password: ['password', 'login_password'],
  totp: ['otpauth', 'one-time password', 'login_totp'],
};
type Field = keyof typeof HEADINGS;
const NEEDED: Field[] = ['url', 'username', 'password'];
// A spreadsheet saves with its region's separator, and people put notes above the headings.
const DELIMITERS = [',', ';', '\t'];
const HEADINGS_WITHIN = 10;
const MAX_ROWS = 10_000;
const CSV: Options = { relax_column_count: true, record_delimiter: ['\r\n', '\n', '\r'] };
const EXPORT_AGAIN =
  'Export the passwords again as CSV from Chrome, Firefox, Bitwarden or 1Password.';

/** The rows of a password manager's CSV export, in order. No error quotes the file's content. */
export function readExport(file: string): ExportedLogin[] {
  const { headings, rows } = readTable(file);
  const taken = new Set<string>();
  return rows.map(({ record, info }) => {
    const login = fitsHeadings(record, headings)
      ? toLogin(record, headings)
      : // Any cell may now hold the password, so none is shown.
        { ...NO_LOGIN, problem: `The cells of line ${info.lines} do not match the headings.` };
    const name = freeName(login.name, taken);
    taken.add(name);
    return { ...login, name };
  });
}

const NO_LOGIN = { name: '', origin: '', username: '', password: '' };

function readTable(file: string) {
  const refusal = (why: string) => new Refusal('invalid_input', `${file} ${why}.`, EXPORT_AGAIN);
  let text: string;
  try {
    text = readTextFile(file);
  } catch (error) {
    const { message, next } = error as Refusal;
    throw new Refusal('invalid_input', message, next);
  }
  const { headings, delimiter, line, isPadded } = findHeadings(text) ?? {};
  if (!headings)
    throw refusal('has no row of headings that names a url, a username and a password');
  const repeated = Object.values(HEADINGS)
    .flat()
    .find((heading) => headings.indexOf(heading) !== headings.lastIndexOf(heading));
  if (repeated) throw refusal(`has two columns named ${repeated}`);

  let rows: { record: string[]; info: Info }[];
  try {
    const options = { ...CSV, delimiter, info: true, skip_records_with_empty_values: true };
    rows = parse(text, { ...options, to: MAX_ROWS + HEADINGS_WITHIN + 1 }) as never;
  } catch (error) {
    throw refusal(`has a misplaced or unclosed quote near line ${(error as CsvError).lines}`);
  }
  rows = rows.filter(({ info }) => info.lines > line!);
  if (rows.length === 0) throw refusal('has no accounts');
  if (rows.length > MAX_ROWS) throw refusal(`has more than ${MAX_ROWS} rows`);
  // A password may start with a space, so none is ever trimmed.
  const password = column(headings, 'password');
  if (isPadded && rows.some(({ record }) => record[password]?.startsWith(' '))) {
    throw refusal('has spaces after its separators, which could be part of a password');
  }
  return { headings, rows };
}

function findHeadings(text: string) {
  for (const [index, first] of text.split(/\r\n?|\n/, HEADINGS_WITHIN).entries()) {
    for (const delimiter of DELIMITERS) {
      const [cells = []] = parse(first, { delimiter, skip_records_with_error: true });
      const headings = cells.map((cell) => cell.trim().toLowerCase());
      if (NEEDED.every((field) => column(headings, field) >= 0)) {
        const isPadded = cells[column(headings, 'password')]!.startsWith(' ');
        return { headings, delimiter, line: index + 1, isPadded };
      }
    }
  }
  return undefined;
}

function column(headings: string[], field: Field): number {
  return HEADINGS[field].map((heading) => headings.indexOf(heading)).find((at) => at >= 0) ?? -1;
}

/** A row that was cut short, or split at a bare separator, may hold only part of its password. */
function fitsHeadings(record: string[], headings: string[]): boolean {
  const lacking = headings.slice(record.length);
  return record.length <= headings.length && lacking.every((name) => /^(notes?)?$/.test(name));
}

function toLogin(record: string[], headings: string[]): ExportedLogin {
  const cell = (field: Field) => record[column(headings, field)] ?? '';
  // Bitwarden joins an item's addresses with commas. An account has one origin: the first site's.
  const addresses = headings.includes('login_uri') ? cell('url').split(',') : [cell('url')];
  const origin = addresses.map(canonicalOrigin).find(Boolean) ?? '';
  const login: ExportedLogin = {
    name: cell('title').trim() || (origin && new URL(origin).hostname),
    origin,
    username: cell('username').trim(),
    password: cell('password'),
  };
  if (!origin) return { ...login, problem: 'It has no web address.' };
  if (!login.password) return { ...login, problem: 'It has no password.' };
  try {
    credentialOrigin(origin);
  } catch (error) {
    return { ...login, problem: (error as Refusal).message };
  }
  try {
    return cell('totp').trim() ? { ...login, totp: totpUri(cell('totp')) } : login;
  } catch {
    return { ...login, warning: 'Its one-time password is not standard TOTP, and is left out.' };
  }
}
