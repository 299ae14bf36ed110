import fc from "fast-check";
import { expect, test } from "vitest";
import { createIdScanner } from "./tap.js";

test("each request's id is found once, wherever its bytes are split", () => {
  const ids = fc.array(fc.constantFrom("t1.1.7", "t1.1.70", "t12.3.p2-1"), { maxLength: 5 });
  fc.assert(
    fc.property(ids, fc.array(fc.integer({ min: 1, max: 120 })), (sent, sizes) => {
      let bytes = Buffer.from(sent.map((id) => `GET / HTTP/1.1\r\nHost: a\r\nX-Request-Id: ${id}\r\n\r\n`).join(""));
      const scan = createIdScanner();
      const found = [...sizes, Infinity].flatMap((size) => {
        const piece = bytes.subarray(0, size);
        bytes = bytes.subarray(size);
        return scan(piece);
      });
      expect(found).toEqual(sent);
    }),
    { seed: 35 },
  );
});
