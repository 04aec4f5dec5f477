import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** The enclosing git checkout, else the working folder. */
export function findProject(cwd: string): string {
  // A home folder kept in git does not make everything under it one project.
  for (let folder = cwd; !isTooWide(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return cwd;
}

/** The project as a workspace, which `/` and the home folder never are. */
export function workspaceOf(project: string): string | undefined {
  return isTooWide(project) ? undefined : project;
}

function isTooWide(folder: string): boolean {
  const home = homedir();
  return dirname(folder) === folder || (existsSync(home) && folder === realpathSync(home));
}
