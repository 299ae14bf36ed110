/** `npm run bench:causes -- RUN_DIR...` */
import { failOnLostOutput } from "../harness/cli/lost-output.js";
import { findRecord } from "../harness/record/run-reader.js";
import { agreementOf, pairsOf } from "./agreement.js";

failOnLostOutput();
const pairs = (await Promise.all(process.argv.slice(2).map((folder) => pairsOf(findRecord(folder))))).flat();
const causes = [...new Set(pairs.map(({ seen }) => seen.cause))];
console.table(Object.fromEntries([...causes, undefined].map((cause) => [cause ?? "all", agreementOf(pairs, cause)])));

for (const { trial, seen, blind } of pairs) {
  if (seen.cause === blind.cause && seen.cause !== "unexplained") continue;
  const { id, error } = seen.request;
  console.log(`${trial} ${id} ${error}: ${seen.cause} (${seen.basis}), and blinded ${blind.cause} (${blind.basis})`);
}
