/** Tells from the pod what a port is for, since many charts give their ports no name, or one such as `tcp`. */
import { imageOf } from "../../model/kubernetes/image-name.js";
import type { Workload } from "../read/inventory.js";
import { FOR_METRICS } from "../relations.js";
import { whyStorePort } from "./data-stores.js";
import { isBehind, type ServiceTarget } from "./port.js";
import { markOf } from "./protocol.js";

/** The well-known exporters, OpenTelemetry's default, and the metrics of Istio's and Linkerd's proxies. */
const METRICS_PORTS = [
  4191, 9102, 9104, 9113, 9114, 9117, 9121, 9150, 9187, 9216, 9253, 9308, 9404, 9464, 15020, 15090,
];

function useOf(target: ServiceTarget, { pod }: Workload, hasOthers: boolean): ServiceTarget["use"] {
  const { containers } = pod.spec;
  const container =
    containers.find((it) => isBehind(target, it)) ?? (containers.length === 1 ? containers[0] : undefined);
  const port = container?.ports?.find((it) => isBehind(target, { ports: [it] }));
  const number = port?.containerPort ?? Number(target.target);
  // An app can be named so too, but it is not the sidecar then.
  const isSidecar = container !== containers[0] || containers.slice(1).some(({ ports }) => ports?.length);
  const isExporter = isSidecar && /exporter/.test(`${container?.name} ${imageOf(container?.image).name}`);
  if (isExporter || (FOR_METRICS.test(port?.name ?? "") && !target.isRouted)) return { isFor: "metrics" };
  if (markOf(target) || target.isRouted) return undefined;

  const ownMark = markOf({ name: port?.name ?? undefined, appProtocol: undefined });
  if (ownMark)
    return ownMark === "unspoken" ? { isFor: "data", because: `leads to the port ${port?.name}` } : undefined;
  // An app with one port serves on that one, whatever its number.
  if (hasOthers && METRICS_PORTS.includes(number)) return { isFor: "metrics" };
  const because = whyStorePort([number, target.port], container);
  return because === undefined ? undefined : { isFor: "data", because };
}

export function withUses(targets: ServiceTarget[], workload: Workload): ServiceTarget[] {
  return targets.map((target) => {
    const hasOthers = targets.some((other) => other.target !== target.target);
    const use = useOf(target, workload, hasOthers);
    return use ? { ...target, use } : target;
  });
}
