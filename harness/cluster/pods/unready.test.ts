import { KubeConfig } from "@kubernetes/client-node";
import { expect, test } from "vitest";
import { sharingFor } from "../../cli/sharing.js";
import { apiOf } from "../../kube/api.js";
import { stringifierFor } from "../../secrets/redact.js";
import { LEFT_OUT } from "../../secrets/users-output.js";
import { serveApi } from "../../testing/api-server.js";
import { ON_USERS_CLUSTER } from "../cluster.js";
import { STOCK_IMAGES } from "../images.js";
import { explainUnready } from "./unready.js";

const LOG = "card 4111-unknown\r\n\ncannot log in with abc\n";
const crashed = (reason: string, message: string) => ({
  containerStatuses: [{ name: "web", state: { terminated: { exitCode: 1, reason, message } } }],
});

async function explain(status: object, { owner = "web", image = "shop/web", message = "" } = {}) {
  const pod = { metadata: { name: "web-1", uid: "1" }, spec: { containers: [{ name: "web", image }] }, status };
  const event = { involvedObject: { uid: "1" }, reason: "Unhealthy", message };
  const { kubeconfig } = await serveApi(({ url }, response) => {
    if (url.includes("/log")) return response.setHeader("content-type", "text/plain").end(LOG);
    const items = url.includes("/events") ? [event] : [pod];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ items }));
  });
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  config.setCurrentContext("mock");
  return explainUnready({ api: apiOf(config), can: ON_USERS_CLUSTER, podImages: STOCK_IMAGES }, "shop", {
    owner: owner || undefined,
  });
}

/** What the record keeps of a reason, and what the terminal gets. */
function share(detail: string, { includeLogs = false, isTTY = false, env = {} } = {}) {
  const shown: string[] = [];
  const sharing = sharingFor({ includeLogs }, { note: (line) => shown.push(line) }, { isTTY }, env);
  return { kept: JSON.parse(stringifierFor(["abc"], sharing)({ detail })).detail, shown };
}

test("a crashed pod's log and termination message reach a person at a terminal, and no record unless asked", async () => {
  const detail = await explain(crashed("Error", "last words"));
  const withheld = `Pod web-1 crashed: web exited with code 1 (Error).\n${LEFT_OUT}`;
  const whole = expect.stringMatching(/4111-unknown[^]*log in with \[redacted\]\n {2}last words$/);
  expect(share(detail)).toEqual({ kept: withheld, shown: [] });
  expect(share(detail, { isTTY: true })).toEqual({ kept: withheld, shown: [whole] });
  expect(share(detail, { isTTY: true, env: { CI: "true" } })).toEqual({ kept: withheld, shown: [] });
  expect(share(detail, { includeLogs: true })).toEqual({ kept: whole, shown: [] });
});

test("the runtime's reason for not starting a container is kept", async () => {
  const { kept } = share(await explain(crashed("StartError", "executable file not found")));
  expect(kept).toContain("(StartError: executable file not found)");
});

test("what an exec probe printed is left out, and the kubelet's own words are kept", async () => {
  const reasonFor = async (text: string) =>
    share(await explain({}, { message: `Readiness probe failed: ${text}` })).kept;
  expect(await reasonFor("private")).toBe(`Pod web-1 fails its probe: Readiness probe failed.\n${LEFT_OUT}`);
  expect(await reasonFor("HTTP probe failed with statuscode: 404")).toMatch(/statuscode: 404\.\nIts output is left/);
});

test("the log of a pod of drainlab's is kept, unless a patch has given it another image", async () => {
  const keptOf = async (image: string) => share(await explain(crashed("Error", ""), { owner: "", image })).kept;
  expect(await keptOf(STOCK_IMAGES.node)).toContain("4111-unknown");
  expect(await keptOf("shop/web")).not.toContain("4111-unknown");
});

test("what the user's k6 script printed is left out too", () => {
  const unloaded = "k6 cannot load the script. Fix it, or name a build that can with --k6-binary.";
  for (const lead of ["k6 exited with 107.", "The k6 script sent no request.", unloaded]) {
    const { kept } = share(`${lead}\nprivate\nlines`);
    expect([kept, share(kept, { isTTY: true }).shown]).toEqual([`${lead}\n${LEFT_OUT}`, []]);
  }
});
