import fc from "fast-check";
import type { DisruptionName } from "../../model/disruptions.js";
import type { RunResult } from "../../model/result.js";
import { claim, failing, neverReady, passing, run, shutdown, SIGNAL_IGNORED, stream } from "./results.js";

export const SEEDED = { seed: 1, numRuns: 100 };

const CONTROLS = ["\x1b[31m", "\x1b[2J", "\x1b]0;title\x07", "\x1b", "\x9b", "\0", "\b", "\x7f", "\u202e", "\u2028"];
const SPACES = ["\n", "\n\n", "\r", "\r\n", "\t", " ", "    "];
const BLOCKS = ["# ", "> ", "- ", "+ ", "1. ", "2) ", "---", "===", "```", "````", "~~~", "|", "[a]: b", "</details>"];
const INLINES = ["<b>", "<!--", "&lt;", "*a*", "_a_", "~~a~~", "`", "\\", "$a$", "![a](b)", "[^a]", "a", "界"];

export const awkwardText = fc.string({
  unit: fc.oneof(fc.constantFrom(...CONTROLS, ...SPACES, ...BLOCKS, ...INLINES), fc.string({ maxLength: 2 })),
  maxLength: 12,
});

/** A run with `text` wherever the words of a user, a pod or a cluster can stand. Another `disruption` makes a matrix. */
export function runSaying(text: string, disruption: DisruptionName = "rollout"): RunResult {
  const { cluster } = run([]);
  const trials = [
    failing({
      scenario: text,
      variant: text,
      about: text,
      config: { ...failing().config, preStop: { exec: [text] } },
      findings: [{ ...SIGNAL_IGNORED, message: text, fix: text }],
      server: { id: text, name: text, by: text },
      patch: { file: text, text, isEnough: false },
      caveats: [text],
      shutdowns: [shutdown({ pod: text, node: text })],
      command: text,
      streams: [stream({ [text]: 1 })],
    }),
    neverReady({ scenario: "another", inconclusiveReasons: [text] }),
    passing({ disruption, proof: { ...passing().proof!, untested: [text] } }),
  ];
  return run(trials, {
    claims: [claim({ id: text, statement: text, evidence: text })],
    complete: false,
    ending: { kind: "broke-off", message: text, exitCode: 4 },
    cluster: { ...cluster!, runtime: text, nodeImage: text },
  });
}
