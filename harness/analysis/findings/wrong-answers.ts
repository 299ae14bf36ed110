/** The findings of failures that neither routing nor the end of a process accounts for. */
import { countBy } from "../../basics/tally.js";
import { inManifest } from "../../model/fixes/fix.js";
import { figure, tallied } from "../../text/quantities.js";
import type { Failure } from "../causes/find-cause.js";
import type { Evidence } from "./evidence.js";
import { lostTo, nounFor } from "./lost.js";
import { inServer } from "./protocols/handlers.js";
import { handlerFix } from "./remedy.js";

function errorsOf(failures: Failure[]): string {
  return tallied(Object.entries(countBy(failures, ({ request }) => request.error)));
}

const mayBeNode = ({ servers }: Evidence): boolean => !servers || ["express", "next"].includes(servers.front.id);

export const errorWhileStopping = lostTo("error-while-stopping", ({ failures, requests }, evidence) => ({
  message: `A pod that had begun to shut down answered ${requests} with an error: ${errorsOf(failures)}.`,
  fix:
    // A proxy answers with an error when the server behind it has gone.
    nounFor(failures) === "stream" || evidence.servers?.behind
      ? handlerFix(evidence)
      : {
          advice: "Serve as usual until the last request has ended, and only then close what requests need",
          changes: mayBeNode(evidence) ? [inServer("server.close(() => database.end());")] : [],
        },
}));

export const appError = lostTo("app-error", ({ failures, requests }) => ({
  message: `A pod that was not stopping answered ${requests} with an error: ${errorsOf(failures)}.`,
  fix: {
    advice: "Read its log; a sample app's is in app.ndjson. If it was new, let it be Ready only once it can serve",
    changes: [inManifest("in the container", "readinessProbe: { httpGet: { path: /ready, port: 8080 } }")],
  },
}));

export const unexplained = lostTo("unexplained", ({ failures }) => {
  const [first] = failures;
  return {
    message: `No cause fits ${figure(failures.length)} of the failures: ${errorsOf(failures)}.`,
    fix: {
      advice: "Look at what else happened then, in report.html or in the record",
      changes: [
        {
          where: "in a terminal, in the run's folder",
          code: `grep -rF '"${first?.request.id.replace(/[^\w.-]/g, "")}"' record/round-*/`,
        },
      ],
    },
  };
});
