import { getReady, node } from './ready.js';

getReady();
process.exitCode = node('demo/run.js');
if (process.exitCode !== 0) node('dist/glovebox.js', 'doctor');
