import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../model/refusal.ts';
import { openContained, openIndex } from './contained-file.ts';
import type { Folder } from './folder-site.ts';
import { checkSegments, formatPathname, segmentsUnder } from './site-path.ts';
import { fromSystemError } from './unserved.ts';
import { isHtml } from './web-content.ts';

export interface EntryRequest {
  workspace: string | undefined;
  cwd?: string;
  path: string;
  root?: string;
}

interface Workspace {
  written: string;
  real: string;
  cwd: string;
}

const MAX_PATH_LENGTH = 4096;
const MAX_READINGS = 8;
const USE_HTML = 'Pass the page itself as html, or ask the operator to choose a workspace.';
const USE_WORKSPACE = 'Copy the page into a visible folder of the workspace, or pass it as html.';

/** Checks a request for a preview, and gives the folder to serve and the page's URL under it. */
export async function findEntry(request: EntryRequest): Promise<Folder & { target: string }> {
  for (const text of [request.path, request.root ?? '.']) {
    if (!text || text.length > MAX_PATH_LENGTH || text.includes('\0')) {
      throw invalid(`A path must be 1 to ${MAX_PATH_LENGTH} characters long, without NUL.`);
    }
  }
  if (/^https?:\/\//i.test(request.path)) {
    throw new Refusal('invalid_input', 'The path is a web address.', 'Navigate to it instead.');
  }
  const workspace = await findWorkspace(request);
  let refusal: Refusal | undefined;
  for (const end of possibleEnds(request.path)) {
    try {
      const { root, pathname } = await checkPage(
        workspace,
        request.path.slice(0, end),
        request.root,
      );
      return { workspace: workspace.real, root, target: pathname + request.path.slice(end) };
    } catch (error) {
      if (!refusal || refusal.code === 'not_found') refusal = toRefusal(error);
    }
  }
  throw refusal;
}

/**
 * Whether a relative path can only be meant from the workspace. An MCP client often starts its
 * servers in a folder that the agent knows nothing of.
 */
export async function startsFromWorkspace(request: EntryRequest): Promise<boolean> {
  if (isAbsolute(request.path) || URL.canParse(request.path)) return false;
  const workspace = await findWorkspace(request);
  return !namesIn(workspace, '.') && !namesIn(workspace, request.path);
}

/** A `?` or `#` may be part of a name, so the longest reading of the path goes first. */
function possibleEnds(path: string): number[] {
  const marks = [...path.matchAll(/(?<=.)[?#]/g)].slice(0, MAX_READINGS).map((mark) => mark.index);
  return [path.length, ...marks.toReversed()];
}

async function findWorkspace({ workspace, cwd = '.' }: EntryRequest): Promise<Workspace> {
  if (!workspace) throw new Refusal('blocked_path', 'This session has no workspace.', USE_HTML);
  const real = await realpath(workspace).catch(() => {
    throw new Refusal('not_found', 'The workspace folder does not exist.', USE_HTML);
  });
  const home = await realpath(homedir()).catch(homedir);
  if (dirname(real) === real || segmentsUnder(real, home)) {
    const cause = 'The home folder, or a folder above it, cannot be a workspace.';
    throw new Refusal('blocked_path', cause, USE_HTML);
  }
  return { written: resolve(workspace), real, cwd: resolve(workspace, cwd) };
}

async function checkPage(workspace: Workspace, path: string, rootPath: string | undefined) {
  const page = placeIn(workspace, toPath(path), 'The path');
  const { root, segments } = await findRoot(workspace, page, rootPath);
  const found = await openContained(root, segments);
  const file = found === 'folder' ? await openIndex(root, segments) : found;
  await file.handle.close();
  if (!isHtml(file.path) || !isHtml(file.realPath)) throw notHtml();
  // The router of a single-page app knows "/", and shows nothing at "/index.html".
  const asFolder = basename(file.path) === 'index.html';
  const names = segmentsUnder(root, asFolder ? dirname(file.path) : file.path)!;
  return { root, pathname: formatPathname({ segments: names, asFolder }) };
}

async function findRoot(workspace: Workspace, page: string, rootPath: string | undefined) {
  const written =
    rootPath === undefined
      ? await folderOf(page)
      : placeIn(workspace, toPath(rootPath), 'The root');
  const segments = segmentsUnder(written, page);
  if (!segments || (!segments.length && !(await isFolder(written)))) {
    const next = 'Pass a root that is a folder above the page, or leave it out.';
    throw new Refusal('invalid_input', 'The page is not inside the root.', next);
  }
  return { root: placeIn(workspace, await realpath(written), 'The target of a link'), segments };
}

const isFolder = async (path: string) => (await stat(path)).isDirectory();

const folderOf = async (page: string) => ((await isFolder(page)) ? page : dirname(page));

/** Spells a path from the workspace's real path. Only names below the workspace count as hidden. */
function placeIn(workspace: Workspace, path: string, subject: string): string {
  const segments = namesIn(workspace, path);
  if (!segments) {
    const cause = `${subject} is outside the workspace, ${JSON.stringify(workspace.written)}.`;
    throw new Refusal('blocked_path', cause, USE_WORKSPACE);
  }
  checkSegments(segments);
  return join(workspace.real, ...segments);
}

function namesIn({ written, real, cwd }: Workspace, path: string): string[] | undefined {
  const absolute = resolve(cwd, path);
  return segmentsUnder(written, absolute) ?? segmentsUnder(real, absolute);
}

function toPath(text: string): string {
  if (!/^file:\//i.test(text)) return text;
  try {
    return fileURLToPath(text.replace(/[?#]/g, encodeURIComponent));
  } catch {
    throw invalid('The file URL does not name a file on this machine.');
  }
}

const invalid = (cause: string) =>
  new Refusal('invalid_input', cause, 'Pass the path of an HTML file in the workspace.');

const notHtml = () =>
  new Refusal(
    'blocked_path',
    'The path does not lead to an HTML file.',
    'Preview an HTML page. To see an image or a script, write a page that loads it.',
  );

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { why, message } = fromSystemError(error);
  switch (why) {
    case 'missing':
      return new Refusal('not_found', message, 'Check the path, or build the page first.');
    case 'no_index':
      return new Refusal('not_found', message, 'Name an HTML file in it, or build the page first.');
    case 'not_web':
      return notHtml();
    case 'outside':
      return new Refusal(
        'blocked_path',
        message,
        'If its target is in the workspace, preview that, or pass a root that holds both.',
      );
    default:
      return new Refusal('blocked_path', message, USE_WORKSPACE);
  }
}
