/** The findings of failures that neither routing nor the end of a process accounts for. */
import { countBy } from "../../basics/tally.js";
import { figure, tallied } from "../../text/quantities.js";
import type { Failure } from "../causes/find-cause.js";
import { lostTo, nounFor } from "./lost.js";
import { handlerFix } from "./remedy.js";

function errorsOf(failures: Failure[]): string {
  return tallied(Object.entries(countBy(failures, ({ request }) => request.error)));
}

export const errorWhileStopping = lostTo("error-while-stopping", ({ failures, requests }, evidence) => ({
  message: `A pod that had begun to shut down answered ${requests} with an error: ${errorsOf(failures)}.`,
  fix:
    nounFor(failures) === "stream"
      ? handlerFix(evidence)
      : "Serve as usual until the last request has ended, and only then close what requests need:\nserver.close(() => database.end());",
}));

export const appError = lostTo("app-error", ({ failures, requests }) => ({
  message: `A pod that was not stopping answered ${requests} with an error: ${errorsOf(failures)}.`,
  fix: "Read its log; a sample app's is in app.ndjson. If it was new, let it be Ready only once it can serve:\nreadinessProbe: { httpGet: { path: /ready, port: 8080 } }",
}));

export const unexplained = lostTo("unexplained", ({ failures }) => {
  const [first] = failures;
  return {
    message: `No cause fits ${figure(failures.length)} of the failures: ${errorsOf(failures)}.`,
    fix: `Look at what else happened then, in report.html or in the record:\ngrep -rF '"${first?.request.id.replace(/[^\w.-]/g, "")}"' record/round-*/`,
  };
});
