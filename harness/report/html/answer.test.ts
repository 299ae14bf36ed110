import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import type { RunResult, TrialResult } from "../../model/result.js";
import { DESKTOP, lacksBrowser, PHONE, useBrowser } from "../testing/browser.js";
import { pasted } from "../testing/clipboard.js";
import { outOfView } from "../testing/in-view.js";
import { failing, neverReady, passing, run, SIGNAL_IGNORED, usersNginx } from "../testing/results.js";
import { renderHtml } from "./page.js";

const PATCH = `spec:
  template:
    spec:
      terminationGracePeriodSeconds: 35
      containers:
        - name: nginx
          lifecycle:
            preStop:
              exec:
                command: [sh, -c, "sleep 5; nginx -s quit"]`;
const CHANGES = [
  { where: "in the pod's spec", code: "terminationGracePeriodSeconds: 35" },
  { where: "in `nginx.conf`", code: "worker_shutdown_timeout 25s;" },
];

function nginx(changes: Partial<TrialResult> = {}): TrialResult {
  const fix = ["Stop it with `nginx -s quit`:", ...CHANGES.map(({ code }) => `${code} # there`)].join("\n");
  const findings = [{ ...usersNginx().findings[0], fix, changes: CHANGES }];
  return usersNginx({ findings, patch: { file: "patch.yaml", text: `${PATCH}\n`, isEnough: true }, ...changes });
}

const { config, workload } = usersNginx();
const mended = (variant: string) =>
  passing({ id: `web/${variant}/rollout`, scenario: "web", variant, config, workload });
const allowedToFail = () => nginx({ expected: "any", outcome: "expected" });
const pageOf = (result: RunResult) => renderHtml({ result, timelines: new Map() });

describe.skipIf(lacksBrowser)("the first screen of report.html", () => {
  const openHtml = useBrowser();
  const open = (result: RunResult, options = {}) => openHtml(pageOf(result), options);

  test.each([PHONE, DESKTOP])(
    "of one service is its verdict, cause and patch, at $viewport.width px",
    async (device) => {
      const page = await open(run([nginx()]), device);
      const parts = page.locator(".verdict, .matrix a, .answer :is(.cause .found, .server, .patch pre, .patch .copy)");
      expect(await parts.allInnerTexts()).toEqual([
        "✕ deployment/web fails: 13 of 1,200 requests lost.",
        expect.stringMatching(/^✕ FAIL\sunexpected$/),
        expect.stringMatching(/^cut-in-flight\s+The server left 13 requests unanswered/),
        "Server: nginx, recognised by its process nginx: master process.",
        ...["Copy", PATCH],
        ...[
          "Copy",
          `npx drainlab verify -f k8s --disruption rollout --patch ${fileURLToPath(new URL("patch.yaml", page.url()))}`,
        ],
      ]);
      expect(await outOfView(parts, "screen")).toEqual([]);
    },
  );

  test("a fix is prose, and then each change with its place and a button that copies it", async () => {
    const page = await open(run([nginx()]));
    const fix = page.locator(".trial .fix");
    expect(await fix.locator("p").allInnerTexts()).toEqual([
      "Fix: Stop it with nginx -s quit:",
      "In the pod's spec",
      "In nginx.conf",
    ]);
    expect(await fix.locator("p code").first().innerText()).toBe("nginx -s quit");
    await fix.getByRole("button", { name: "Copy" }).last().click();
    await fix.getByRole("button", { name: "Copied" }).waitFor();
    expect(await pasted(page)).toBe(CHANGES[1].code);

    // Plain HTTP has no Clipboard API.
    await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await page.locator(".answer .patch .copy").first().click();
    expect(await pasted(page)).toBe(PATCH);
  });

  test("a patch that is not enough says so, beside the changes that any of its trials needs", async () => {
    const patch = { file: "patch.yaml", text: PATCH, isEnough: false };
    const drained = nginx({ id: "web/as-is/drain", disruption: "drain", patch, findings: [SIGNAL_IGNORED] });
    const page = await open(run([nginx({ patch }), drained]), { javaScriptEnabled: false });
    const answer = await page.locator(".answer").innerText();
    expect(answer).toContain("--disruption rollout --disruption drain --patch RUN_DIR/patch.yaml");
    expect(answer).toMatch(
      /not enough alone[^]*In nginx.conf\s+worker_shutdown_timeout[^]*server.js[^]*signal-ignored/,
    );
  });

  test("of verify --patch sets the patched workload against the one as it is", async () => {
    const page = await open(run([allowedToFail(), mended("patched")]), PHONE);
    expect(await page.locator(".verdict.good").innerText()).toBe(
      "✓ With the patch, deployment/web passes: 0 of 1,200 requests lost.\nAs it is, it fails: 13 of 1,200 requests lost.",
    );
    expect(await page.locator(".answer").innerText()).toMatch(/Cause, as it is[^]*cut-in-flight[^]*Proves:/);
    expect(await page.locator(".answer .patch").count()).toBe(0);
  });

  test("of watch has the changes and no patch, and says if the command failed", async () => {
    const live = nginx({ variant: "live", disruption: "command", patch: undefined, commandExitCode: 7 });
    const page = await open(run([live]));
    expect(await page.locator(".verdict").innerText()).toContain("exited with 7");
    expect(await page.locator(".remedy pre").allInnerTexts()).toEqual(CHANGES.map(({ code }) => code));
  });

  test("of an inconclusive service says why", async () => {
    const page = await open(run([neverReady({ config, workload })]));
    expect(await page.locator("main").innerText()).toMatch(/^\? deployment\/web is inconclusive[^]*keeps crashing/);
  });

  test("of tune is its answer and its own patch", async () => {
    const answer = { exitCode: 0, reason: "With a preStop of 5 s, no request was lost.", patch: "spec: { a: 1 }\n" };
    const page = await open(run([allowedToFail(), mended("wait-5s")], { answer }), PHONE);
    const parts = page.locator(".verdict, .answer .patch pre");
    expect(await parts.allInnerTexts()).toEqual([expect.stringContaining(`✓ ${answer.reason}`), "spec: { a: 1 }"]);
    expect(await outOfView(parts, "screen")).toEqual([]);
  });

  test("of a tune that no setting satisfies has what to change", async () => {
    const page = await open(run([allowedToFail()], { answer: { exitCode: 1, reason: "No preStop helps." } }));
    expect(await page.locator("main").innerText()).toMatch(/^✕ No preStop helps[^]*What to change[^]*nginx -s quit/);
  });
});

test("the heading counts many services, and names a few", () => {
  const services = (count: number) =>
    run(Array.from({ length: count }, (_, index) => nginx({ id: `s${index}/as-is/rollout`, scenario: `s${index}` })));
  expect(pageOf(services(12))).toContain("<h1>drainlab <span>12 services</span></h1>");
  expect(pageOf(services(2))).toContain("<h1>drainlab <span>s0, s1</span></h1>");
});

test("only a run in which nothing failed has a tick at its head", () => {
  const headOf = (trial: TrialResult) => pageOf(run([trial])).match(/<p class="verdict[^]*?<\/p>/)[0];
  expect(headOf(passing())).toContain("✓");
  expect(headOf(failing())).toMatch(/^[^✓]*1 trial was meant to fail/);
  expect(headOf(failing({ expected: "any" }))).toMatch(/^[^✓]*1 trial was allowed to fail/);
});
