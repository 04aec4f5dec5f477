/** The exit status of the PDF reader for a file that is locked. */
export const NEEDS_PASSWORD = 20;
