/** The findings of requests that were sent where no server was. */
import { largest } from "../../basics/tally.js";
import { adviceOnly, inManifest } from "../../model/fixes/fix.js";
import { usesGateway } from "../../model/streams.js";
import { counted, duration, seconds } from "../../text/quantities.js";
import { cutInFlight, killed } from "./cut-off.js";
import { DRAIN_FIRST } from "./endpoints-stayed-ready.js";
import { wasUnder } from "./evidence.js";
import { CUT_SHORT } from "./grace.js";
import { lostTo } from "./lost.js";
import { readyPodFix } from "./ready-pod.js";
import { podFix } from "./remedy.js";
import { sidecarStoppedFirst } from "./sidecar-stopped-first.js";
import { hasBrokenHook, routeLagMsOf, tookStaleRoute } from "./timing.js";

const MARGIN_SECONDS = 2;
const USUAL_MIN_READY_SECONDS = 10;

export const routedAfterClose = lostTo("routed-after-close", ({ failures, requests }, evidence) => {
  const sent = `${requests} went to a pod that had stopped listening`;
  const lagMs = routeLagMsOf(evidence);
  if (wasUnder("poweroff", evidence)) {
    return {
      message: `${sent}: new connections came for up to ${seconds(lagMs)} of the node's shutdown.`,
      fix: DRAIN_FIRST,
    };
  }
  const { gateway, streams } = evidence.trial.traffic;
  if (gateway?.route === "ingress-nginx" && failures.every(({ request }) => usesGateway(streams[request.stream]))) {
    return {
      message: `${sent}: Traefik's NGINX provider uses a stopping pod for as long as it is serving, here up to ${duration(lagMs)}.`,
      fix: adviceOnly(
        "No hook outlasts that, which is Traefik's bug #13287. Use Traefik 3.7.5 or later, or its kubernetesIngress provider",
      ),
    };
  }
  const cutFix = (killed(evidence) ?? cutInFlight(evidence))?.fix;
  if (cutFix && failures.every((failure) => tookStaleRoute(failure, evidence))) {
    return {
      message: `${sent}, by the conntrack entry that a reset connection had left on the same port.`,
      fix: cutFix,
    };
  }

  const ofSidecar = sidecarStoppedFirst(evidence)?.fix;
  if (ofSidecar) return { message: `${sent}, since its proxy had exited.`, fix: ofSidecar };

  // While no pod is ready, kube-proxy goes on using those that are stopping, and no hook can outlast that.
  const ofEmptyService = noReadyEndpoint(evidence)?.fix;
  if (ofEmptyService)
    return { message: `${sent}, in a trial that left the Service with no ready pod.`, fix: ofEmptyService };

  const closings = evidence.shutdowns.flatMap(({ shutdown }) => shutdown.listenerClosedMs ?? []);
  const closed =
    closings.length > 0 ? `, and the listener closed after as little as ${duration(Math.min(...closings))}` : "";
  const advice = hasBrokenHook(evidence)
    ? "Wait with a hook that needs no program"
    : "Keep listening until the routes have gone";
  return {
    message: `${sent}: new connections came for up to ${duration(lagMs)} after the delete${closed}.`,
    fix: wasUnder("force-delete", evidence) ? CUT_SHORT["force-delete"].fix : podFix(advice, evidence),
  };
});

export const noReadyEndpoint = lostTo("no-ready-endpoint", ({ requests }, evidence) => {
  const { replicas } = evidence.settings;
  const message = `${requests} found no ready pod behind the Service, which is meant to have ${counted(replicas, "replica")}.`;
  return { message, fix: readyPodFix(evidence) };
});

export const notListeningYet = lostTo("not-listening-yet", ({ failures, requests }) => {
  const lateMs = largest(failures.map(({ request, pod }) => request.startMs - (pod?.readyAtMs ?? Infinity)));
  return {
    message: `A new pod refused ${requests}${lateMs > 0 ? `, up to ${seconds(lateMs)}` : ""} after it was Ready: it was not listening yet.`,
    fix: {
      advice: "Let it be Ready only once it answers",
      changes: [
        inManifest("in the container", "readinessProbe: { httpGet: { path: /ready, port: 8080 }, periodSeconds: 2 }"),
      ],
    },
  };
});

export const notRegisteredYet = lostTo("not-registered-yet", ({ requests }, evidence) => {
  const lagSeconds = evidence.trial.traffic.lag?.registerSeconds;
  const minReadySeconds = lagSeconds ? Math.ceil(lagSeconds) + MARGIN_SECONDS : USUAL_MIN_READY_SECONDS;
  const fix = {
    advice: "Keep the old pods until the balancer has taken up the new ones",
    changes: [
      inManifest("in the workload's spec", `minReadySeconds: ${minReadySeconds}`, {
        kind: "min-ready",
        seconds: minReadySeconds,
      }),
    ],
  };
  const message = `${requests} found the old pods gone, and the new ones ready but not yet in use.`;
  return { message, fix: noReadyEndpoint(evidence)?.fix ?? fix };
});

export const nodeUnreachable = lostTo("node-unreachable", ({ requests }, evidence) => {
  const readyMs = largest(evidence.shutdowns.map(({ shutdown }) => shutdown.endpointWithdrawnMs ?? 0));
  const stayed = readyMs > 0 ? `: its pod's endpoint stayed ready for up to ${seconds(readyMs)}` : "";
  return {
    message: `${requests} went to a node that was off${stayed}.`,
    fix: wasUnder("power-cut", evidence)
      ? {
          advice: "No setting of a pod helps. Have the proxy try another pod, which in nginx is",
          changes: [
            {
              where: "in the proxy's nginx.conf",
              code: "proxy_connect_timeout 1s; proxy_next_upstream error timeout;",
            },
          ],
        }
      : DRAIN_FIRST,
  };
});
