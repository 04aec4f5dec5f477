import { rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { bundling, loadManifest } from './bundle.js';

const manifest = await loadManifest();
await rm('dist', { recursive: true, force: true });
await build({
  ...bundling,
  entryPoints: { glovebox: 'src/cli/main.ts' },
  outdir: 'dist',
  define: { GLOVEBOX_MANIFEST: JSON.stringify(manifest) },
});
