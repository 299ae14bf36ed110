import { seconds } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import type { Problems } from "../../input/problems.js";
import { CONTROLLERS, meansKind, type ControllerRef } from "../../model/kubernetes/objects.js";
import { PATHS } from "../../model/paths.js";
import type { OptionsOf } from "../../options/commands.js";
import { readRequestFlags, type RequestSpec } from "../../scenario/requests.js";
import { mismatch } from "../../text/wording.js";
import { inputsOf, type Inputs } from "../inputs.js";
import { checkLagHasStream, readFlags, type Flags, type OverridesOf } from "./flags.js";
import { readProtocolOptions, type ProtocolOptions } from "./protocol.js";

const DEFAULT_DURATION_SECONDS = 30;
const DEFAULT_EXTRA_SECONDS = 1800;
const NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;

type WatchFlags = OverridesOf<OptionsOf<"watch">>;

/** What `drainlab watch` was given, checked as far as that needs no cluster. */
export interface WatchRequest extends Pick<WatchFlags, "namespace" | "port" | "url" | "probeNamespace"> {
  service: string;
  also: (ControllerRef & { namespace: string | undefined })[];
  durationSeconds: number;
  timeoutSeconds: number;
  flags: Flags;
  requests: RequestSpec[] | undefined;
  protocolOptions: ProtocolOptions;
  inputs: Inputs;
}

export async function readWatch(target: string, given: WatchFlags, problems: Problems): Promise<WatchRequest> {
  const { namespace, port, url, probeNamespace } = given;
  const [service = "", word = "service", ...rest] = target.split("/").reverse();
  if (!NAME.test(service) || !meansKind(word, "Service") || rest.length > 0)
    problems.about(
      "SERVICE",
      `${mismatch("the name of a Service, such as checkout", target)}; its namespace goes in -n`,
    );
  if (namespace !== undefined && !NAME.test(namespace))
    problems.about("--namespace", mismatch("a namespace's name", namespace));

  const also = (given.alsoWatch ?? []).flatMap((text) => {
    const [name = "", word = "", namespace, ...rest] = text.split("/").reverse();
    const kind = CONTROLLERS.find((it) => meansKind(word, it));
    if (kind && [name, namespace ?? name].every((part) => NAME.test(part)) && rest.length === 0)
      return { kind, name, namespace };
    problems.about(
      "--also-watch",
      mismatch("a Deployment, StatefulSet or DaemonSet, such as ds/kube-proxy or edge/deploy/envoy", text),
    );
    return [];
  });

  const time = seconds(LIMITS.watchSeconds, "fractional");
  const durationSeconds = problems.parse("--duration", time, given.duration) ?? DEFAULT_DURATION_SECONDS;
  const timeoutSeconds = problems.parse("--timeout", time, given.timeout) ?? durationSeconds + DEFAULT_EXTRA_SECONDS;
  if (timeoutSeconds <= durationSeconds)
    problems.about("--timeout", `must be longer than --duration, which is ${durationSeconds}s`);

  const inputs = await inputsOf(given, problems);
  const parsed = url !== undefined && URL.canParse(url) ? new URL(url) : undefined;
  // The message does not quote the URL, since it may hold a password.
  if (url !== undefined && (!/^https?:$/.test(parsed?.protocol ?? "") || parsed?.username || parsed?.password))
    problems.about(
      "--url",
      "expected an http or https URL with no user or password, such as https://shop.example; credentials go in --header",
    );
  if (parsed?.search) inputs.secrets.push(parsed.search.slice(1));
  if (given.context !== undefined && given.k6Binary !== undefined)
    problems.about(
      "--k6-binary",
      "cannot be loaded into your cluster; push an image of it, and name that with --k6-image",
    );

  const flags = readFlags(given, problems);
  checkLagHasStream(flags, problems);
  if (flags.vias.some((via) => PATHS[via].routing === "gateway"))
    problems.about("--via", "watch adds no route to your Service; send through the one that it has with --url");
  const requests = await readRequestFlags(given, problems);
  return {
    service,
    namespace,
    port,
    url: parsed?.href,
    probeNamespace,
    also,
    durationSeconds,
    timeoutSeconds,
    inputs,
    flags,
    requests,
    protocolOptions: await readProtocolOptions(given, { hasRequests: true }, problems),
  };
}
