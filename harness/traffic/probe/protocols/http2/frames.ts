/** Node reports a stream that was reset with NO_ERROR just as one that ended. Only the frames tell them apart. */

const HEADER_BYTES = 9;
const [DATA, HEADERS, RST_STREAM] = [0, 1, 3];
const END_STREAM = 1;

export type StreamEnd = "ended" | "reset";

/** Returns a function that takes a server's bytes in pieces, and reports each stream that a whole frame ends. */
export function createFrameScanner(onEnd: (stream: number, how: StreamEnd) => void): (piece: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let [filled, toSkip] = [0, 0];
  return (piece) => {
    for (let at = 0; at < piece.length;) {
      if (filled < HEADER_BYTES) {
        const copied = piece.copy(header, filled, at);
        [filled, at] = [filled + copied, at + copied];
        if (filled < HEADER_BYTES) return;
        toSkip = header.readUIntBE(0, 3);
      }
      const skipped = Math.min(toSkip, piece.length - at);
      [toSkip, at] = [toSkip - skipped, at + skipped];
      if (toSkip > 0) return;
      filled = 0;
      const [type, flags, stream] = [header.readUInt8(3), header.readUInt8(4), header.readUInt32BE(5) & 0x7fffffff];
      if (type === RST_STREAM) onEnd(stream, "reset");
      else if ((type === DATA || type === HEADERS) && flags & END_STREAM) onEnd(stream, "ended");
    }
  };
}
