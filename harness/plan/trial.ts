/** The only place that builds a `Trial`. A flag wins over a scenario file, and the file wins over the default. */
import { LIMITS } from "../input/limits.js";
import type { Spoken } from "../manifests/pick/protocol.js";
import { restartsGateway, stepsOf } from "../model/disruptions.js";
import { nameOfController, type GatewayRoute } from "../model/gateway.js";
import type { StreamRules } from "../model/protocols.js";
import { allowedStreams, canBeLagged, chooseStreams, CLIENT_STREAM, usesGateway } from "../model/streams.js";
import type { Stream, Traffic, Trial } from "../model/trial.js";
import { largerSettings } from "../model/versions.js";
import { DEFAULT_STREAMS, defaultRate, DEFAULTS, DIRECT_STREAMS } from "../scenario/defaults.js";
import type { Scenario } from "../scenario/scenario.js";
import type { SettingsSpec } from "../scenario/schema/settings.js";
import type { Flags } from "./options/flags.js";
import type { ProtocolOptions } from "./options/protocol.js";

export interface TrialSpec extends Pick<
  Trial,
  "scenario" | "variant" | "disruption" | "app" | "settings" | "oldSettings"
> {
  about?: string;
  patches?: Trial["patches"];
  expect?: Trial["expect"];
  /** For a command that decides the number of repeats itself. It wins over `--repeat`. */
  repeat?: number;
  /** Adds the stream that `watch --url` sends. */
  hasUrl?: boolean;
  /** What the variant sets. It asks for a gateway if it sets anything. */
  gateway?: Pick<SettingsSpec, "gatewayRoute" | "traefik">;
  /** The kind of route that the user's manifests have. */
  usualRoute?: GatewayRoute;
  file?: Scenario["spec"];
  protocolOptions?: ProtocolOptions;
  /** What the port of the user's workload speaks. A sample app speaks what the options say. */
  spoken?: Spoken;
}

export function buildTrial(spec: TrialSpec, flags: Flags): Trial {
  const { scenario, variant, disruption, app, settings, oldSettings, patches = [], file = {} } = spec;
  const outOfService = (flags.outOfService ?? file.outOfService) && stepsOf(disruption).includes("power-cut");
  // Trials would otherwise share their patches and hooks, and a change to one would reach the others.
  return structuredClone({
    id: `${scenario}/${variant}/${disruption}`,
    scenario,
    variant,
    about: spec.about || null,
    disruption,
    ...(outOfService && { outOfService }),
    app,
    settings,
    ...(oldSettings && { oldSettings }),
    // A trial is recorded, and a patch to the user's manifests can hold secrets.
    patches: app === "user" ? [] : patches,
    traffic: trafficOf(spec, flags),
    repeat: spec.repeat ?? flags.repeat ?? file.repeat ?? DEFAULTS.repeat,
    maxErrors: flags.maxErrors ?? file.maxErrors ?? DEFAULTS.maxErrors,
    ...(flags.maxBaselineErrors !== undefined && { maxBaselineErrors: flags.maxBaselineErrors }),
    ...(app === "user" && flags.allowUntested.length > 0 && { allowUntested: flags.allowUntested }),
    readyTimeoutSeconds: flags.readyTimeout ?? file.readyTimeout ?? DEFAULTS.readyTimeoutSeconds,
    expect: spec.expect ?? { verdict: "pass", because: [] },
  });
}

function trafficOf(spec: TrialSpec, flags: Flags): Traffic {
  const { file, hasUrl } = spec;
  const { engine, probes, k6Script } = flags;
  const written = file?.traffic ?? {};
  const { block = {}, protocol: asked } = spec.protocolOptions ?? {};
  const protocol = spec.spoken?.protocol ?? asked ?? (spec.app === "worker" ? "none" : "http1");
  const tls = Boolean(block.tls ?? block.ca ?? block.insecure ?? spec.spoken?.tls);
  const usual = protocol === "http1" && !tls ? DEFAULT_STREAMS : DIRECT_STREAMS;
  const chosen = chooseStreams(written.streams ?? usual, flags.vias, flags.connections);
  const { streams: paths, gateway } =
    protocol === "none" ? { streams: [], gateway: undefined } : withGateway(chosen, spec, flags);
  if (k6Script) paths.push({ via: "service", connection: "keep-alive", script: k6Script });
  if (hasUrl) paths.push({ via: "url", connection: "fresh" });
  const speaking = { ...(protocol !== "http1" && protocol !== "none" && { protocol }), ...(tls && { tls }) };
  const streams: Stream[] = protocol === "none" ? [] : paths.map((it) => ({ ...it, ...speaking }));
  if (spec.app === "worker" || (block.clientCommand ?? block.clientImage)) streams.push(CLIENT_STREAM);
  const {
    grpcMethod,
    lastEvent,
    resumes,
    silence: silenceSeconds,
    allowRestarts,
    clientTimeout: clientTimeoutSeconds,
  } = block;
  const rules = Object.entries({
    grpcMethod,
    lastEvent,
    resumes,
    silenceSeconds,
    allowRestarts,
    clientTimeoutSeconds,
  } satisfies StreamRules);
  const lag = {
    routeSeconds: flags.routeLag ?? written.routeLag ?? 0,
    registerSeconds: flags.registerLag ?? written.registerLag ?? 0,
  };
  return {
    streams,
    rate: flags.rate ?? written.rate ?? Math.min(LIMITS.rate.max, defaultRate(largerSettings(spec).replicas)),
    baselineSeconds: flags.baseline ?? written.baseline ?? DEFAULTS.baselineSeconds,
    ...(engine === "k6" && { engine }),
    ...(probes !== undefined && probes > 1 && { probes }),
    ...(lag.routeSeconds + lag.registerSeconds > 0 && canBeLagged(streams) && { lag }),
    ...(gateway && { gateway }),
    ...(written.slowRequest !== undefined && { slowRequestSeconds: written.slowRequest }),
    ...Object.fromEntries(rules.filter(([, value]) => value !== undefined)),
  };
}

/** Adds the gateway's streams if anything asks for a gateway and there are none. */
function withGateway(chosen: Stream[], spec: TrialSpec, flags: Flags): Pick<Traffic, "streams" | "gateway"> {
  const { gatewayRoute, traefik: written } = spec.gateway ?? {};
  const isAskedFor = Boolean(flags.gateway ?? gatewayRoute ?? written) || restartsGateway(spec.disruption);
  const streams = [...chosen];
  if (isAskedFor && !chosen.some(usesGateway)) streams.push(...allowedStreams(["gateway"], flags.connections));
  if (!streams.some(usesGateway)) return { streams };

  const { controller, route = gatewayRoute ?? spec.usualRoute ?? "ingress", traefik } = flags.gateway ?? {};
  if (!controller) return { streams, gateway: { route, traefik: { ...written, ...traefik } } };
  const named = streams.map((it) => (usesGateway(it) ? { ...it, controller: nameOfController(controller) } : it));
  return { streams: named, gateway: { route, controller } };
}
