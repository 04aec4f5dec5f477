import { PbfReader, PbfWriter } from 'pbf';

// Field numbers are those of Perfetto's trace_config.proto, trace_packet.proto, track_event.proto
// and debug_annotation.proto. Chromium can convert a trace to JSON, but takes four times as long.

export interface TraceEvent {
  name: string;
  /** In milliseconds, on Chromium's clock. */
  time: number;
  /** The event's arguments, with nested ones flattened. */
  data: Record<string, string | number>;
  thread: number;
  /** The events that were open on its thread, outermost first. */
  within: readonly TraceEvent[];
}

const BUFFER_KB = 8192;

/** A base64 `TraceConfig` that records these categories in these processes, and no metadata. */
export function traceConfig(categories: readonly string[], processIds: readonly number[]): string {
  const config = new PbfWriter();
  const message = (tag: number, write: () => void) => config.writeMessage(tag, write, undefined);
  message(1, () => config.writeVarintField(1, BUFFER_KB));
  message(2, () => {
    message(1, () => {
      config.writeStringField(1, 'track_event');
      message(113, () => {
        config.writeStringField(1, '*');
        for (const category of categories) config.writeStringField(2, category);
      });
    });
    // No filter at all would mean every process.
    for (const id of [0, ...processIds]) config.writeStringField(2, `org.chromium-${id}`);
  });
  return Buffer.from(config.finish()).toString('base64');
}

/** Each thread writes a sequence of packets, with its own interned names and running clock. */
interface Sequence {
  names: Map<number, string>;
  argumentNames: Map<number, string>;
  nanoseconds: number;
  open: TraceEvent[];
}

/** A message's fields by number: varints as numbers, the rest as bytes. */
type Fields = (number | Uint8Array)[][];

const [VARINT, DOUBLE, BYTES] = [0, 1, 2];
const [SLICE_BEGIN, SLICE_END] = [1, 2];
const INCREMENTAL_CLOCK = 64;
const decoder = new TextDecoder();

/** The events with one of these names, in each thread's order. */
export function readTrace(bytes: Uint8Array, wanted: ReadonlySet<string>): TraceEvent[] {
  const sequences = new Map<number, Sequence>();
  const events: TraceEvent[] = [];
  for (const packet of messages(fields(bytes), 1)) {
    const thread = number(packet, 10) ?? 0;
    const sequence: Sequence = sequences.get(thread) ?? {
      names: new Map(),
      argumentNames: new Map(),
      nanoseconds: 0,
      open: [],
    };
    sequences.set(thread, sequence);
    for (const interned of messages(packet, 12)) {
      for (const entry of messages(interned, 2))
        sequence.names.set(number(entry, 1)!, text(entry, 2)!);
      for (const entry of messages(interned, 3))
        sequence.argumentNames.set(number(entry, 1)!, text(entry, 2)!);
    }
    const isRelative = packet[58] === undefined;
    if (isRelative) sequence.nanoseconds += number(packet, 8) ?? 0;
    for (const clock of messages(packet, 6).flatMap((snapshot) => messages(snapshot, 1))) {
      if (number(clock, 1) === INCREMENTAL_CLOCK) sequence.nanoseconds = number(clock, 2)!;
    }

    const [track] = messages(packet, 11);
    // An event that names a track is not on its thread's own stack.
    if (!track || track[11]) continue;
    const type = number(track, 9);
    if (type === SLICE_END) {
      sequence.open.pop();
      continue;
    }
    const name = sequence.names.get(number(track, 10) ?? -1) ?? text(track, 23) ?? '';
    const time = (isRelative ? sequence.nanoseconds : (number(packet, 8) ?? 0)) / 1e6;
    const event: TraceEvent = { name, time, data: {}, thread, within: [] };
    if (wanted.has(name)) {
      for (const argument of messages(track, 4)) readArgument(argument, sequence, event.data);
      event.within = [...sequence.open];
      events.push(event);
    }
    if (type === SLICE_BEGIN) sequence.open.push(event);
  }
  return events;
}

function readArgument(argument: Fields, sequence: Sequence, data: TraceEvent['data']): void {
  for (const entry of messages(argument, 11)) readArgument(entry, sequence, data);
  const name = text(argument, 10) ?? sequence.argumentNames.get(number(argument, 1) ?? -1);
  const value =
    text(argument, 6) ??
    [2, 3, 4, 5].map((tag) => number(argument, tag)).find((found) => found !== undefined);
  if (name && value !== undefined) data[name] = value;
}

function fields(bytes: Uint8Array): Fields {
  return new PbfReader(bytes).readFields<Fields>(readField, []);
}

function readField(tag: number, found: Fields, reader: PbfReader): void {
  if (reader.type === VARINT) (found[tag] ??= []).push(reader.readVarint());
  else if (reader.type === DOUBLE) (found[tag] ??= []).push(reader.readDouble());
  else if (reader.type === BYTES) (found[tag] ??= []).push(reader.readBytes());
}

function messages(parent: Fields, tag: number): Fields[] {
  return parent[tag]?.map((bytes) => fields(bytes as Uint8Array)) ?? [];
}

function number(parent: Fields, tag: number): number | undefined {
  return parent[tag]?.[0] as number | undefined;
}

function text(parent: Fields, tag: number): string | undefined {
  const bytes = parent[tag]?.[0];
  return bytes instanceof Uint8Array ? decoder.decode(bytes) : undefined;
}
