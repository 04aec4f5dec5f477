/**
 * For every Chromium but Glovebox's. No sandbox is the peers' fastest setting, and Glovebox turns
 * off the emulated GPU, which saves memory that the peers are free to save too.
 */
export const BROWSER_FLAGS = ['--no-sandbox', '--disable-gpu', '--disable-software-rasterizer'];
