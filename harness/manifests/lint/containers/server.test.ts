import { expect, test } from "vitest";
import { seenInManifest } from "./server.js";

test.each<[object, string | undefined]>([
  [{}, undefined],
  [{ args: ["-f", "/config/haproxy.cfg"] }, undefined],
  [{ args: ["nginx", "-g", "daemon off;"] }, "nginx"],
  [{ command: ["tini", "--"], args: ["bundle", "exec", "puma"] }, "puma"],
  [{ command: ["sh", "-c", "migrate && KEY=Hunter2 exec python -m uvicorn app:app"] }, "python uvicorn"],
  [{ command: ["sh", "-c", "nginx -t && serve"] }, "?"],
  [{ command: ["supervisord"] }, "supervisord"],
  [{ args: ["Hunter2"] }, "?"],
  [{ command: ["/entrypoint.sh"], args: ["Hunter2"] }, "?"],
  [{ command: ["/entrypoint.sh", "-s", "Hunter2"] }, "?"],
])("the command of %j is %s", (fields, command) => {
  expect(seenInManifest({ name: "web", image: "shop:1", ...fields })).toEqual({
    name: "web",
    image: "shop:1",
    command,
  });
});
