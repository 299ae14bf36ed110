/** Confines a copy with a NetworkPolicy. Any cluster accepts one, so pods of our own first show that it is enforced. */
import { EnvironmentError } from "../../../basics/errors.js";
import { createNamespace } from "../../../cluster/namespaces.js";
import { PORTS, ROLE_LABEL, runClient, startServer, type CheckSite, type Report } from "./check-pods.js";
import { DNS, MESHES, peersOfHosts, type Allowed, type Peer } from "./peers.js";
import { createPolicy, egressPolicy, POLICY, widerPolicies } from "./policy.js";

// The first pod may start before the network has learnt of the policy.
const ATTEMPTS = 2;

const CAUSES: Record<Exclude<Report["found"], "closed">, string> = {
  open: "this cluster does not enforce network policies. A pod of drainlab's reached a namespace that one had closed",
  "closed-late":
    "this cluster enforces a network policy only some time after a pod has started. Until then a pod of drainlab's reached another namespace",
  "no-server":
    "drainlab cannot tell whether this cluster enforces network policies. A pod of its own did not reach another on an allowed port",
};

const stop = (cause: string): EnvironmentError =>
  new EnvironmentError(
    `The copy was not created: ${cause}.\n` +
      "A copy could reach whatever its configuration names, such as your databases. To accept that, add --allow-egress all.",
  );

/** @throws EnvironmentError unless a pod that starts in `namespace` from now on is confined. */
export async function confineByPolicy({ namespace, peers, hosts }: Allowed, site: CheckSite): Promise<void> {
  const { cluster, runId, signal } = site;
  const { api } = cluster;
  const outside = `${namespace}-check`;
  const create = (policy: object): Promise<void> => createPolicy(api, namespace, policy, signal);
  const server = (port: number): Peer => ({ kind: "pods", namespace: outside, ports: [port] });

  await createNamespace(cluster, outside, runId);
  // A cluster may close each new namespace by itself, so the way that the check needs is opened at both ends.
  const from = [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } } }];
  const letIn = { metadata: { name: "drainlab-check" }, spec: { podSelector: {}, ingress: [{ from }] } };
  await createPolicy(api, outside, letIn, signal);
  await create(egressPolicy(POLICY.before, [...DNS, server(PORTS.closedPort)], { [ROLE_LABEL]: "before" }));
  await create(egressPolicy(POLICY.after, [server(PORTS.openPort)], { [ROLE_LABEL]: "after" }));
  const address = await startServer(outside, site);

  const names = hosts.map(({ host }) => host);
  const before = await runClient({ namespace, name: "drainlab-check-0", role: "before", address, hosts: names }, site);
  if (before.found !== "open") throw stop(CAUSES["no-server"]);
  const allowed = [...peers, ...peersOfHosts(hosts, before.addresses ?? {})];

  await create(egressPolicy(POLICY.confining, [...DNS, ...MESHES]));
  for (let attempt = 1; ; attempt++) {
    // Each try uses a new pod, as the copy will. A migration can do its harm in its first second.
    const { found } = await runClient({ namespace, name: `drainlab-check-${attempt}`, role: "after", address }, site);
    if (found === "closed") break;
    if (attempt === ATTEMPTS) throw stop(CAUSES[found]);
  }
  await api.core.deleteNamespace({ name: outside });

  const wider = await widerPolicies(api, namespace, signal);
  if (wider.length > 0)
    throw stop(`this cluster puts policies into each new namespace that open a way out: ${wider.join(", ")}`);
  // This comes after the check, since a destination such as 10.0.0.0/8 includes the check's server.
  if (allowed.length > 0) await create(egressPolicy(POLICY.allowing, allowed));
}
