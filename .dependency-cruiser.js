/**
 * The layers of harness/, lowest first. A folder imports only from layers before its own, types included, so folders of
 * one layer do not import each other. docs/architecture.md gives each folder's job.
 */
export const LAYERS = [
  ["basics"],
  ["text"],
  ["model", "secrets"],
  ["input", "record", "kube", "servers"],
  ["options"],
  ["manifests", "scenario", "project", "access-log", "claims", "cluster"],
  ["plan", "analysis", "explain", "provision", "traffic"],
  ["observe", "compare", "diagnose", "tune"],
  ["workloads", "report"],
  ["disruption"],
  ["run"],
  ["commands"],
  ["cli", "api"],
  ["vitest"],
];

/** These act on a cluster and record what happens. They never judge the record. */
const RECORDING = ["kube", "cluster", "provision", "traffic", "observe", "workloads", "disruption", "run"];
const JUDGING = ["analysis", "compare", "tune", "diagnose", "report"];

/** The rest never touch a cluster, so that a stored record is enough to judge a run. */
const OUTERMOST = ["commands", "cli", "api", "vitest"];
const PURE = LAYERS.flat().filter((folder) => !RECORDING.includes(folder) && !OUTERMOST.includes(folder));
const CLIENTS = "^(child_process|https)$|node_modules/(@kubernetes/client-node|execa|undici)/";

/** The shipped claims are part of `claims`, though they lie among the scenarios. */
function pathsOf(folders) {
  return folders.flatMap((folder) => [`^harness/${folder}/`, ...(folder === "claims" ? ["^scenarios/"] : [])]);
}

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((folder) => {
    const allowed = pathsOf([folder, ...LAYERS.slice(0, index).flat()]);
    return forbid("against-the-layers", { path: pathsOf([folder]) }, { dependencyTypes: ["local"], pathNot: allowed });
  }),
);

export default {
  forbidden: [
    ...layerRules,
    forbid("folder-without-a-layer", { path: "^harness/", pathNot: pathsOf(LAYERS.flat()) }, {}),
    forbid("circle", {}, { circular: true }),
    { ...forbid("circle-of-folders", {}, { circular: true }), scope: "folder" },
    forbid("unresolved", { path: "\\.ts$" }, { couldNotResolve: true }),
    forbid("recording-never-judges", { path: pathsOf(RECORDING) }, { path: pathsOf(JUDGING) }),
    forbid("pure-touches-no-cluster", { path: pathsOf(PURE) }, { path: pathsOf(RECORDING) }),
    forbid("pure-loads-no-client", { path: pathsOf(PURE) }, { path: CLIENTS, dependencyTypesNot: ["type-only"] }),
  ],
  options: {
    exclude: "\\.test\\.ts$|/testing/",
    doNotFollow: "node_modules",
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "types", "default"] },
  },
};
