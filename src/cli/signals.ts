/** Aborts when the process is asked to end, which from then on is the caller's job. */
export function terminationSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => controller.abort());
  return controller.signal;
}
