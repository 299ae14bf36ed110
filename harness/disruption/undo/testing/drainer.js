// A run that has got as far as its drain, and stays there: `drainer.js CONTEXT RUN_ID NODE CLOCK_ERROR_MS`.
import { connectUsersCluster } from "../../../../dist/harness/cluster/users-cluster.js";
import { interruptibly } from "../../../../dist/harness/cli/script-context.js";
import { withCluster } from "../../../../dist/harness/run/with-cluster.js";
import { cordon } from "../../../../dist/harness/disruption/undo/scheduling.js";
import { sleep } from "../../../../dist/harness/basics/wait.js";
import { createNamespace } from "../../../../dist/harness/cluster/namespaces.js";

const [name, runId, node, clockErrorMs] = process.argv.slice(2);
const RealDate = Date;
globalThis.Date = class extends RealDate {
  static now = () => RealDate.now() + Number(clockErrorMs);
  constructor(time = Date.now()) {
    super(time);
  }
};

await interruptibly(async (context) => {
  const borrowed = await connectUsersCluster({ context: name, node }, context.home);
  await withCluster({ runId, borrowed, wanted: {} }, context, async (cluster, { signal }) => {
    await createNamespace(cluster, `drainlab-${runId}-r1-t1`, runId);
    await cordon(cluster, node);
    console.log("draining");
    await sleep(600_000, signal);
  });
}).catch((error) => {
  console.error(error.message);
  process.exitCode = error.exitCode;
});
