import type { Operation } from '../browser/operation.ts';
import { ProtocolError } from '../browser/pipe.ts';
import { gloveboxPaths } from '../config/paths.ts';
import { saveNew } from '../files/save.ts';
import type { Caller } from '../model/caller.ts';
import { Refusal } from '../model/refusal.ts';
import type { Notice, Report } from '../model/report.ts';
import type { ToolResult } from '../model/result.ts';
import { Call } from '../session/call.ts';
import type { Desk } from '../session/desk.ts';
import type { Session } from '../session/session.ts';
import type { Tool } from '../tools/tool.ts';
import { render } from './render.ts';

const EXTENSIONS = {
  'image/png': ['.png'],
  'image/jpeg': ['.jpeg', '.jpg'],
  'image/webp': ['.webp'],
  text: ['.txt', '.md', '.log'],
};

export interface Work {
  tool: Tool;
  caller: Caller;
  job(call: Call): Promise<Report>;
}

/** Runs a checked call in its turn, adds what happened meanwhile, and renders it. Never rejects. */
export async function pass(
  op: Operation,
  session: Session,
  { tool, caller, job }: Work,
): Promise<ToolResult> {
  const redact = (text: string) => session.secrets.redact(text);
  let desk: Desk | undefined;
  let hasActed = () => false;
  let report = await session
    .inTurn(op, (ready) => {
      desk = ready;
      const inputs = new Map(ready.browser.tabs.map((tab) => [tab, tab.inputs]));
      hasActed = () => ready.browser.tabs.some((tab) => tab.inputs > (inputs.get(tab) ?? 0));
      return job(new Call(op, caller, session, ready));
    })
    .catch((error: unknown): Report => ({ refusal: asRefusal(error) }));

  if (desk) {
    const tab = desk.current;
    desk.tellOfPopups();
    const notices = [...session.journal.take(), ...dialogNotice(desk), ...(report.notices ?? [])];
    // A dialog is no failure for the action that opened it, nor for a look at the page.
    const isAnswer =
      report.refusal?.code === 'dialog_open' && (tool.effect === 'reads' || hasActed());
    const url = tab && tab.navigation.url !== 'about:blank' ? tab.navigation.url : undefined;
    report = { ...report, url, notices, refusal: isAnswer ? undefined : report.refusal };
  }
  const result = render(report, redact);
  if (report.saveAs === undefined || report.refusal) return result;
  try {
    const { image } = report;
    const folder = session.settings.downloadDir ?? gloveboxPaths().downloads;
    const data = image ? Buffer.from(image.data, 'base64') : `${result.text}\n`;
    const file = await saveNew(folder, report.saveAs, EXTENSIONS[image?.mimeType ?? 'text'], data);
    const notices = [...(report.notices ?? []), { note: `Saved as ${file}` }];
    return render({ ...report, content: undefined, file, notices }, redact);
  } catch (error) {
    return render({ ...report, refusal: asRefusal(error) }, redact);
  }
}

function dialogNotice({ current }: Desk): Notice[] {
  if (!current?.dialog) return [];
  const { type, message, defaultPrompt } = current.dialog;
  const words = type === 'beforeunload' ? 'Leave this page? Changes may not be saved.' : message;
  return [
    {
      note: `A dialog (${type}) is open, and the page waits for it. Answer it with browser_handle_dialog.`,
      detail: `dialog: ${words}${defaultPrompt ? ` (default: ${defaultPrompt})` : ''}`,
    },
  ];
}

/** What Chromium or a bug says may hold anything, so it goes to the operator's log and no further. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof ProtocolError) {
    return new Refusal(
      'stale_ref',
      'The page changed in the middle of the call.',
      'Take a snapshot, and try again.',
    );
  }
  console.error(error);
  return new Refusal(
    'internal',
    'Glovebox met a fault of its own.',
    'Try again. If it repeats, close the session and tell the operator.',
  );
}
