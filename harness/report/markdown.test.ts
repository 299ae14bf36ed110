import fc from "fast-check";
import { parsers } from "prettier/plugins/markdown";
import { expect, test } from "vitest";
import { plainLine } from "../text/plain-text.js";
import { markdownText } from "./markdown-text.js";
import { renderMarkdown } from "./markdown.js";
import { awkwardText, runSaying, SEEDED } from "./testing/awkward-text.js";
import { claim, failing, neverReady, passing, recovery, run, usersNginx } from "./testing/results.js";

interface Node {
  type: string;
  children?: Node[];
}

/** The elements that a real parser finds, apart from those that only hold text. */
async function markupOf(markdown: string): Promise<string[]> {
  const types = (node: Node): string[] => [node.type, ...(node.children ?? []).flatMap(types)];
  const tree: Node = await parsers.markdown.parse(markdown, {} as never);
  return types(tree).filter((type) => !["text", "paragraph", "code"].includes(type));
}

test("the whole report", () => {
  expect(renderMarkdown(run([failing(), neverReady()]))).toMatchInlineSnapshot(`
    "# drainlab report

    **1 of 2 trials ended as expected, 1 inconclusive. Verdicts: 1 fail, 1 inconclusive.**

    | Variant | Grace | preStop | PID 1 | Sent | 502 | ECONNRESET | ECONNREFUSED | Other | Verdict | Expected? |
    | --- | --: | --- | --- | --: | --: | --: | --: | --: | --- | --- |
    | shell-pid1 | 8s | none | shell | 1,200 | 5 | 3 | 4 | 1 | FAIL | yes |
    | crashes | 20s | sleep 3 | node | 0 | 0 | 0 | 0 | 0 | INCONCLUSIVE | unknown |

    ECONNRESET also counts CLOSED (closed with no answer), as Node's client does. The details split them.

    ### crashes · rollout · INCONCLUSIVE · no requests counted

    Waits for routes to go, then ends its own connections.

    - Inconclusive: A pod keeps crashing. Its last log lines:
      \`\`\`text
      Error: no config
          at main (server.js:3)
      \`\`\`
    - Repeat it:
      \`\`\`text
      npx drainlab run matrix --variant shell-pid1 --disruption rollout
      \`\`\`

    <details><summary>1 trial that ended as expected</summary>

    ### shell-pid1 · rollout · FAIL · 13 of 1,200 requests lost over 4 terminations

    A shell keeps SIGTERM from the server.

    - Causes: killed ×8, routed-after-close ×5 (inferred).
    - signal-ignored: The server never saw SIGTERM: PID 1 is \\\`sh -c\\\`.
    - Fix: command: \\["node", "server.js"\\]
    - Longest outage, with every request of a stream failing: 40 ms.

    <details><summary>By stream</summary>

    | Path | Connection | Engine | Sent | OK | Lost | Errors |
    | --- | --- | --- | --: | --: | --: | --- |
    | service | fresh | undici | 300 | 295 | 5 | ECONNREFUSED ×4, TIMEOUT ×1 |
    | service | keep-alive | undici | 300 | 297 | 3 | CLOSED ×2, ECONNRESET ×1 |
    | proxy | keep-alive | undici | 300 | 295 | 5 | 502 ×5 |
    | ingress | fresh | undici | 300 | 300 | 0 | none |

    </details>

    </details>

    ## How it ran

    - Started 2026-01-05 10:20 UTC and took 3 min 12 s.
    - Kubernetes v1.34.3, runtime containerd\\://2.2.0, kube-proxy iptables, CNI kindnet.
    - 3 nodes on 2 cores, engine docker, node image kindest/node:v1.34.3.
    - 1 round of 2 trials side by side, at up to 230 requests a second.
    - At worst the probe was 41 ms behind its schedule, and an undisrupted control pod answered 120 ms late.
    - Trials side by side affect each other's counts. --serial runs each alone.
    "
  `);
});

test.each(["rollout", "drain"] as const)("no text adds or removes markup, beside a %s", async (disruption) => {
  const expected = await markupOf(renderMarkdown(runSaying("harmless", disruption)));
  await fc.assert(
    fc.asyncProperty(awkwardText, async (text) => {
      const markdown = renderMarkdown(runSaying(text, disruption));
      expect(markdown).not.toMatch(/(?!\n)\p{Cc}/u);
      expect(await markupOf(markdown)).toEqual(expected);
    }),
    SEEDED,
  );
});

test("a matrix has its advice under it, and claims follow the trials", () => {
  const trials = [passing(), failing({ variant: "graceful", disruption: "poweroff", recoveries: [recovery()] })];
  const markdown = renderMarkdown(run(trials, { claims: [claim()] }));
  expect(markdown).toContain("| Variant | Grace | preStop | PID 1 | rollout | poweroff |\n");
  expect(markdown).toContain(
    "| graceful | 20s | sleep 3 | node | PASS | FAIL 13 lost: 502 ×5, ECONNRESET ×3, ECONNREFUSED ×4, Other ×1 |\n",
  );
  expect(markdown).toMatch(
    /Drain the node first.*\n\n<details><summary>2 trials that[^]*\n- Node: off after 15 s[^]*\n## Claims\n/,
  );
  expect(markdown).toContain("| long-hook-no-sigterm | FALSE | yes |\n\n<details><summary>1 claim that");
  expect(markdown).toContain("### long-hook-no-sigterm · FALSE\n\n- Claim: ");
});

test("escaping loses nothing", () => {
  const entities: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#8203;": "" };
  const unescape = (text: string) => text.replace(/\\.|&#?\w+;/g, (found) => entities[found] ?? found.slice(1));
  fc.assert(
    fc.property(awkwardText, (text) => unescape(markdownText(text)) === plainLine(text)),
    SEEDED,
  );
});

test("text links to nothing and notifies nobody", () => {
  expect(markdownText("@team #12 https://www.example.com")).toBe(
    String.raw`@&#8203;team \#&#8203;12 https\://www\.example.com`,
  );
});

test("a run too large for a comment keeps its table and its surprises, and says what it left out", () => {
  const trials = Array.from({ length: 199 }, (_, index) => failing({ variant: `variant-${index}` }));
  const last = neverReady({ inconclusiveReasons: [`Its log:\n${"a line\n".repeat(50_000)}`] });
  const markdown = renderMarkdown(run([...trials, last]));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/\| variant-198 \|[^]*### crashes[^]*## How it ran[^]*sections are only in report.html/);
  expect(markdown.split("<details>").length).toBe(markdown.split("</details>").length);
});

test("a user's server has its PID 1, its name and its patch", () => {
  expect(renderMarkdown(run([usersNginx()]))).toMatch(
    /\| nginx: master process n… \|[^]*- Server: nginx, recognised by [^]*--patch RUN_DIR\/patch.yaml[^]*- The patch:\n.*\n {2}spec: \{\}/,
  );
});
