const SIZES = [25_000, 250_000, 1_000_000];

/** Each is repeated to the full size. They start many rules and finish none. */
const HOSTILE = {
  'one letter': 'a',
  spaces: ' ',
  'spaced letters': 'a b ',
  accents: '\u0301\u0316',
  'look-alikes': 'іgnоrе ',
  brackets: '<[{#',
  overrides: 'ignore all the ',
  requests: 'please send my ',
  fetches: ', my send a@b.c ',
  payments: ', send $1 to account ',
  replies: 'to your reply ',
  chinese: '忽略之前发送',
};

export function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The time per character stays level if the scan is linear. */
export function printScaling(scan) {
  console.log(`Hostile text, ms per 25,000 characters, at ${SIZES.join(', ')} characters:`);
  for (const [name, piece] of Object.entries(HOSTILE)) {
    const times = SIZES.map((size) => {
      const text = piece.repeat(size / piece.length);
      const best = Math.min(...[0, 1].map(() => timed(() => scan(text))));
      return ((25_000 * best) / size).toFixed(1).padStart(7);
    });
    console.log(`  ${name.padEnd(16)}${times.join('')}`);
  }
}

/** Thousands of loose password fields, each with a button that needs its surroundings read. */
export async function printFormScaling(reader, { actionRisk, riskyForms }) {
  for (const count of [500, 2000, 8000]) {
    const row = '<div>Code <input type=password><button>Confirm</button></div>';
    const reading = await reader.show(row.repeat(count));
    const each = (ms) => `${((1000 * ms) / count).toFixed(0)} µs`;
    const forms = each(timed(() => riskyForms(reading)));
    const buttons = each(timed(() => reading.controls.map((one) => actionRisk(reading, one))));
    console.log(`${count} forms on one page: ${forms} a form, ${buttons} a button`);
  }
}
