import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const HEADER_BYTES = 12;
const TYPE_A = 1;
const FLAGS = { answer: 0x8180, refused: 0x8185 };
// A pointer to the question's name, type A, class IN, a lifetime of 0, and a length of 4.
const RECORD = [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4];

/**
 * The offline namespace's name server (RFC 1035), of which there can be one at a time.
 * `addressesOf(name)` is asked once for each query of type A. `asked` lists every query's name.
 */
export async function serveNames(addressesOf) {
  const asked = [];
  const socket = createSocket('udp4').on('message', (query, from) => {
    const labels = [];
    let at = HEADER_BYTES;
    for (; query[at] > 0; at += query[at] + 1) {
      labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    }
    const name = labels.join('.').toLowerCase();
    asked.push(name);

    const addresses = query.readUInt16BE(at + 1) === TYPE_A ? addressesOf(name) : [];
    const head = Buffer.from(query.subarray(0, at + 5)).fill(0, 6, HEADER_BYTES);
    // Other tests share the namespace. To them a refusal is the same as no server at all.
    head.writeUInt16BE(addresses ? FLAGS.answer : FLAGS.refused, 2);
    head.writeUInt16BE(addresses?.length ?? 0, 6);
    const records = (addresses ?? []).map((each) => Buffer.from([...RECORD, ...each.split('.')]));
    socket.send([head, ...records], from.port, from.address);
  });
  await once(socket.bind(53, '11.0.0.53'), 'listening');
  return { asked, close: () => once(socket.close(), 'close') };
}
