/** A file's text, piece by piece, whether or not it is compressed. */
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { STDIN } from "../input/read-text.js";

const GZIP_START = Buffer.of(0x1f, 0x8b);
const LONGEST_MARK_BYTES = 3;

type Chunks = AsyncIterable<Buffer>;

/** A pipe can deliver even the first bytes one by one. */
async function peek(chunks: Chunks): Promise<{ start: Buffer; all: Chunks }> {
  const rest = chunks[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < LONGEST_MARK_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* all(): Chunks {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { start, all: all() };
}

export async function* decode(bytes: Chunks): AsyncIterable<string> {
  const raw = await peek(bytes);
  const isGzip = raw.start.subarray(0, GZIP_START.length).equals(GZIP_START);
  // An error also destroys the last stream, and so reaches the loop below.
  const { start, all } = isGzip
    ? await peek(pipeline(raw.all, createGunzip({ chunkSize: 2 ** 16 }), () => undefined))
    : raw;
  const decoder = new TextDecoder(getBOMEncoding(start) ?? "utf-8");
  for await (const chunk of all) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

export async function* textChunks(file: string): AsyncIterable<string> {
  const stream = file === STDIN ? process.stdin : createReadStream(file);
  try {
    yield* decode(stream);
  } finally {
    stream.destroy();
  }
}
