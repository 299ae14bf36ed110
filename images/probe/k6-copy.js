// Copies k6 out of its image to where the probe can start it. k6 does this itself, since the image may have no cp.
const program = open("/proc/self/exe", "b");

export default function () {}

export function handleSummary() {
  return { "/logs/k6": program };
}
