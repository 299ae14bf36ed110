/** The whole matrix side by side, against `--serial`. */
import { join } from "node:path";
import { run, type Run } from "../../harness/api/index.js";
import { leftOutNotes } from "../../harness/report/content/run-notes.js";
import { DEFAULT_SCENARIO } from "../../harness/scenario/defaults.js";
import { timed, type Benchmark } from "./ratio.js";

const GOAL = 5;

export const matrix: Benchmark = async (folder, { signal, note }) => {
  const together = await timed(() => run(DEFAULT_SCENARIO, { out: join(folder, "side-by-side"), signal }));
  for (const line of leftOutNotes(together.value)) note(line);
  const serial = await timed(() => run(DEFAULT_SCENARIO, { out: join(folder, "serial"), serial: true, signal }));

  const verdictOf = ({ trials }: Run, id: string): string | undefined => trials.find((it) => it.id === id)?.verdict;
  const expected = together.value.trials.filter((trial) => trial.expected !== "any");
  const differing = expected
    .filter(({ id, verdict }) => verdict === "inconclusive" || verdict !== verdictOf(serial.value, id))
    .map(({ id }) => id);
  const ratio = serial.seconds / together.seconds;
  return [
    {
      what: "The matrix",
      ours: `${together.seconds} s`,
      theirs: `${serial.seconds} s with --serial, and ${expected.length - differing.length} of ${expected.length} verdicts the same`,
      ratio,
      goal: `at least ${GOAL}`,
      isMet: ratio >= GOAL && differing.length === 0,
      samples: { ours: together.seconds, theirs: serial.seconds, differing },
    },
  ];
};
