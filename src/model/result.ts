import type { RefusalCode } from './refusal.ts';

export interface Image {
  mimeType: 'image/png' | 'image/jpeg' | 'image/webp';
  /** Base64. */
  data: string;
}

/** What every door hands back for one tool call. */
export interface ToolResult {
  untrusted_input: true;
  error?: { code: RefusalCode; cause: string; next: string };
  /** The ask that `approval_pending` is about. */
  ask_id?: string;
  /** What the page's forms ask for: `password`, `payment`. */
  form_risk?: string[];
  /** The kinds of planted instruction that the rules or the classifier saw. */
  injection_flags?: string[];
  /** Glovebox's own lines. No page controls any of it. */
  notes: string[];
  url?: string;
  title?: string;
  /** The HTTP status of the document, after a navigation. */
  status?: number;
  /** What the notes refer to, in the page's words: a dialog's text, a refused host, a cover. */
  details?: string[];
  /** Text that the page controls: a snapshot, what changed, matches or logs. */
  content?: string;
  /** Pass this to `browser_snapshot` for the next part. */
  cursor?: string;
  image?: Image;
  /** A file that the call saved. */
  file?: string;
  /** All of the above for a model to read: own lines first, then the fence. */
  text: string;
}
