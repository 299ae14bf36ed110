import { known, seconds, STUBBORN, type Claim } from "../kit.js";

const [NOT_READY, UNREACHABLE] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

export default {
  id: "lease-expiry",
  statement:
    "When the lease of a node that has shut down runs out, its Ready condition goes from False to Unknown, and unreachable taints replace the not-ready ones.",
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    // It keeps the node on for long enough to report its shutdown.
    await lab.startPod("slow", STUBBORN);
    await lab.node.powerOff();
    await lab.node.untilUnknown();
    // The node controller looks every 5 s.
    await lab.watchFor(15);
  },

  check(seen) {
    const beganAtMs = seen.node.actedAtMs("poweroff");
    const states = seen.node.states().filter(({ atMs }) => atMs >= beganAtMs);
    const unknown = known(
      states.find(({ status }) => status === "Unknown"),
      "the node turning Unknown",
    );
    const before = known(
      states.findLast(({ status, atMs }) => status === "False" && atMs <= unknown.atMs),
      "the node reporting its shutdown",
    );
    const [earlier, later] = [before.taints ?? [], states.at(-1)?.taints ?? []];
    const inWords = (taints: string[]): string => [...new Set(taints)].join(" and ") || "none";
    return {
      holds: earlier.includes(NOT_READY) && later.includes(UNREACHABLE) && !later.includes(NOT_READY),
      evidence:
        `Ready went from False to Unknown ${seconds(unknown.atMs - seen.node.actedAtMs("off"))} after the node was off. ` +
        `Its taints went from ${inWords(earlier)} to ${inWords(later)}.`,
    };
  },
} satisfies Claim;
