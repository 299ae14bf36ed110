import { describeEgress } from "../../manifests/egress/destinations.js";
import { pinningOf } from "../../manifests/pick/pinning.js";
import type { ServiceTarget } from "../../manifests/pick/port.js";
import { stepsOf } from "../../model/disruptions.js";
import { valueAt } from "../../model/kubernetes/objects.js";
import { straightStreams } from "../../model/streams.js";
import type { Trial, UserWorkload } from "../../model/trial.js";
import { DEFAULT_REQUEST, describeRequest, secretsOfRequests, type RequestSpec } from "../../scenario/requests.js";
import type { Inputs, CopyInput, LiveInput } from "../inputs.js";
import type { UserVariant } from "./user-workload.js";

type Blame = (message: string) => void;

const WAIVED = { drain: "the drain", "keep-alive": "kept-alive connections" };

/** Makes `trial` one of the user's workload, and notes in `inputs` what it is to send. */
export function aimAt(
  trial: Trial,
  workload: UserWorkload,
  given: (Omit<CopyInput, "requests" | "host"> | Omit<LiveInput, "requests" | "host">) & {
    requests: RequestSpec[] | undefined;
    host: string | undefined;
  },
  inputs: Inputs,
  blame: Blame,
): Trial {
  const { serviceTarget, host, requests = [DEFAULT_REQUEST] } = given;
  inputs.ofTrials.set(trial.id, { ...given, requests, host: host ?? serviceTarget.service });
  inputs.secrets.push(...secretsOfRequests(requests));
  const namesHost = host !== undefined && requests.some(({ headers }) => headers.host === undefined);
  const notes = [
    ...workload.notes.slice(0, 1),
    `Requests: ${requests.map(describeRequest).join(", ")}${namesHost ? `, with Host: ${host}` : ""}`,
    ...(serviceTarget.isHeadless ? ["The Service is headless, so no request goes through it"] : []),
    ...(trial.allowUntested ?? []).map(
      (waiver) => `A trial may pass with ${WAIVED[waiver]} untested (--allow-untested ${waiver})`,
    ),
    ...workload.notes.slice(1),
  ];
  const straight = given.copy ? straightStreams(trial.traffic.streams) : [];
  const traffic = { ...trial.traffic, streams: [...streamsThrough(serviceTarget, trial, blame), ...straight] };
  return { ...trial, app: "user", patches: [], traffic, workload: { ...workload, notes } };
}

function streamsThrough(
  { isHeadless, service }: ServiceTarget,
  { traffic }: Trial,
  blame: Blame,
): Trial["traffic"]["streams"] {
  const streams = traffic.streams.filter(({ via }) => !isHeadless || via === "ingress" || via === "url");
  if (streams.length === 0 || (isHeadless && traffic.streams.some(({ script }) => script)))
    blame(`service/${service} is headless, and has no address to send to; only --via ingress reaches its pods`);
  return streams;
}

export function trialOfCopy(
  trial: Trial,
  { copy, host, workload, secrets }: UserVariant,
  requests: RequestSpec[] | undefined,
  inputs: Inputs,
  blame: Blame,
): Trial {
  const { name } = workload;
  const { kind, spec } = copy.workload;
  const steps = stepsOf(trial.disruption);
  const holdsPodsBack =
    valueAt(spec, "updateStrategy", "type") === "OnDelete" ||
    valueAt(spec, "updateStrategy", "rollingUpdate", "partition");
  if (kind === "DaemonSet" && steps.some((step) => step === "drain" || step === "scale-in"))
    blame(`${name} is neither drained nor scaled; use rollout, delete or poweroff`);
  if (holdsPodsBack && steps.includes("rollout"))
    blame(`the updateStrategy of ${name} keeps a rollout from replacing every pod; use --disruption delete`);
  if (trial.settings.replicas < 2 && steps.includes("scale-in"))
    blame("scale-in takes one replica away, so it needs 2 or more");
  inputs.secrets.push(...secrets);
  const pinnedBy = pinningOf(copy.service.spec as object, copy.service.metadata.annotations);
  const notes = [...workload.notes, describeEgress(inputs.egress)];
  return aimAt(
    trial,
    { ...workload, notes, pinnedBy },
    { kind: "copy", copy, serviceTarget: copy.serviceTarget, host, requests },
    inputs,
    blame,
  );
}
