// Stands for one broker among several: writer.js JOB NAME COUNT [SIZE].
import { AuditLog } from '../../src/store/audit.ts';
import { Grants } from '../../src/store/grants.ts';
import { claimPort } from '../../src/store/own-ports.ts';
import { Vault } from '../../src/store/vault.ts';

const [job, name, count, size = 1] = process.argv.slice(2);
const padding = 'x'.repeat(Number(size));
const [grants, vault, log] = [
  new Grants(),
  new Vault(),
  new AuditLog({ fileBytes: 20_000, files: 999 }),
];

const jobs = {
  grants: (index) =>
    grants.add({
      origin: `https://${name}${index}.example`,
      kind: 'site',
      granted_by: padding,
      granted_at: 'now',
    }),
  vault: (index) =>
    vault.add({
      name: `${name}${index}`,
      origin: 'https://shop.example',
      via: [],
      username: 'ann',
      password: padding,
      unattended: false,
      keepState: false,
    }),
  audit: (index) => log.write({ event: 'call', session: name, ms: index, detail: padding }),
  port() {
    claimPort(Number(name));
    process.stdin.resume();
  },
};

// A limit on file size stands in for a full disk, which sends no signal.
process.on('SIGXFSZ', () => {});

try {
  for (let index = 0; index < Number(count); index++) {
    await jobs[job](index);
    console.log(index);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
