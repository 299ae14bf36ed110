// Copies k6 out of its image, which need have no shell and no cp, to where the probe can start it.
const program = open("/proc/self/exe", "b");

export default function () {}

export function handleSummary() {
  return { "/logs/k6": program };
}
