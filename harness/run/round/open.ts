/** Gives each kind of subject its namespace and its Service, and begins to record what happens there. */
import type { V1ObjectMeta, V1Service } from "@kubernetes/client-node";
import { asOwn, type Cluster } from "../../cluster/cluster.js";
import { createNamespace } from "../../cluster/pods/namespaces.js";
import { isPodOf } from "../../kube/controller.js";
import { LOCAL_CLASS } from "../../manifests/copy/adapt.js";
import { objectsOf, type Copy } from "../../manifests/copy/copy.js";
import { whatIsBlocked } from "../../manifests/egress/addresses.js";
import { selects } from "../../manifests/relations.js";
import { needsVictimNode } from "../../model/disruptions.js";
import { CONTROLLERS, type ControllerRef } from "../../model/kubernetes/objects.js";
import { APP, type App } from "../../model/trial.js";
import { observeNamespace, type Scope } from "../../observe/namespace.js";
import { createPodLogs, NO_LOGS } from "../../observe/pod-logs.js";
import type { Inputs, TrialInput, Watched } from "../../plan/inputs.js";
import type { Patcher } from "../../plan/own-service/vary.js";
import { hostAndPort } from "../../text/address.js";
import type { Placement } from "../../traffic/control/probe-job.js";
import { confine } from "../../workloads/copy/egress/confine.js";
import { createObject, installCopy, NotInstalled, type Site } from "../../workloads/copy/install.js";
import { provideVolumes } from "../../workloads/copy/volumes.js";
import { createDeployment, createService } from "../../workloads/sample/deploy.js";
import { APP_REF } from "../../workloads/sample/sample-app.js";
import type { Subject, SubjectSpec } from "./subject.js";

export interface Opening {
  cluster: Cluster;
  runId: string;
  patcher: Patcher;
  inputs: Inputs;
  placement: Placement;
  /** For the namespaces of trials. */
  namespaceMetadata: Pick<V1ObjectMeta, "labels" | "annotations">;
  /** Recording goes on until this aborts. */
  observing: AbortSignal;
  signal: AbortSignal;
}

type Opened = Pick<Subject, "ref" | "view" | "logs" | "deploy" | "confinement"> & { service: string };

// A headless Service has none, and no stream that would use it.
const NO_ADDRESS = "";

export async function openSubject(spec: SubjectSpec, opening: Opening): Promise<Subject> {
  const { key, recorder, settings, traffic, trial, input } = spec;
  recorder.write("harness", { type: "phase", phase: "deploy" });
  const { service, ...opened } = await (input?.watched
    ? openWatched(spec, input, input.watched, opening)
    : input?.copy
      ? openCopy(spec, input.copy, opening)
      : openSample(spec, opening));
  const { streams, rate, engine, slowRequestSeconds } = traffic;
  const target = {
    ...{ subject: key, service, replicas: settings.replicas, streams, rate, engine },
    ...{ holds: trial !== undefined, slowRequestSeconds, url: input?.watched?.url },
  };
  return { ...spec, ...opened, target, totals: { sent: 0, failed: 0 } };
}

const victimOf = ({ trial }: SubjectSpec, { victim }: Cluster): string | undefined =>
  trial && needsVictimNode(trial.disruption) ? victim : undefined;

async function createNamespaceOf({ namespace, trial, claim }: SubjectSpec, opening: Opening): Promise<void> {
  const { labels, annotations } = trial ? opening.namespaceMetadata : {};
  const id = trial?.id ?? claim?.id;
  const metadata = { labels, annotations: { ...annotations, ...(id && { "drainlab/trial": id }) } };
  await createNamespace(opening.cluster, namespace, opening.runId, metadata);
}

async function openSample(spec: SubjectSpec, opening: Opening): Promise<Opened> {
  const { cluster, patcher, observing, signal } = opening;
  const { namespace, recorder } = spec;
  await createNamespaceOf(spec, opening);
  const scope: Scope = { namespace, kinds: ["Deployment"], service: APP, portName: "http" };
  const view = await observeNamespace(cluster.api, scope, recorder, observing);
  const drawnTo = cluster.can.useEveryNode ? undefined : victimOf(spec, cluster);
  async function deploy(): Promise<string | undefined> {
    const workload = { ...spec, app: spec.app as App };
    const refusal = await createDeployment(cluster, namespace, workload, { patcher, drawnTo, signal });
    return refusal && `Its Deployment was refused: ${refusal}`;
  }
  const logs = createPodLogs(cluster, namespace, view, recorder, observing);
  return { ref: APP_REF, view, logs, deploy, service: await createService(cluster, namespace) };
}

function reasonOf(error: unknown): string {
  if (error instanceof NotInstalled) return error.message;
  throw error;
}

async function openCopy(spec: SubjectSpec, copy: Copy, opening: Opening): Promise<Opened> {
  const { cluster, runId, inputs, placement, observing, signal } = opening;
  const { namespace, recorder } = spec;
  const { serviceTarget } = copy;
  const ref = { kind: copy.workload.kind, name: copy.workload.metadata.name } as ControllerRef;
  await createNamespaceOf(spec, opening);
  const confinement = await confine(namespace, inputs.egress, {
    ...opening,
    nodeSelector: placement.nodeSelector,
    blockedInPlan: whatIsBlocked(copy),
  });
  const scope: Scope = {
    ...{ namespace, kinds: [ref.kind], service: serviceTarget.service, portName: serviceTarget.name },
    only: { pod: (pod) => isPodOf(ref, pod), controller: ({ metadata }) => metadata?.name === ref.name },
  };
  const view = await observeNamespace(cluster.api, scope, recorder, observing);
  if (cluster.can.provideVolumes && JSON.stringify(objectsOf(copy)).includes(LOCAL_CLASS)) {
    const onGap = (detail: string): void => recorder.write("harness", { type: "gap", detail });
    await provideVolumes(asOwn(cluster), { namespace, runId, onGap }, observing);
  }

  const site: Site = {
    ...{ cluster, namespace, runId, copy, victim: victimOf(spec, cluster), signal },
    ...{ timeoutSeconds: spec.readyTimeoutSeconds, refusesPods: () => view.refusesPods },
  };
  const made = await createObject(copy.service, site).catch(reasonOf);
  const address = typeof made === "object" && !serviceTarget.isHeadless && (made.object as V1Service).spec?.clusterIP;
  return {
    ...{
      ref,
      view,
      confinement,
      logs: NO_LOGS,
      service: address ? hostAndPort(address, serviceTarget.port) : NO_ADDRESS,
    },
    deploy: async () => (typeof made === "string" ? made : installCopy(site).then(() => undefined, reasonOf)),
  };
}

async function openWatched(
  { recorder }: SubjectSpec,
  { serviceTarget }: TrialInput,
  watched: Watched,
  opening: Opening,
): Promise<Opened> {
  const { namespace, selector, clusterIP } = watched;
  const scope: Scope = {
    ...{ namespace, kinds: [...CONTROLLERS], service: serviceTarget.service, portName: serviceTarget.name },
    selector,
    only: {
      // A hook's or a Job's pod can have the same labels, and is meant to end.
      pod: ({ metadata }) => !metadata?.ownerReferences?.some(({ kind }) => kind === "Job"),
      controller: ({ spec }) => selects({ matchLabels: selector }, spec?.template?.metadata?.labels),
    },
  };
  return {
    ref: undefined,
    view: await observeNamespace(opening.cluster.api, scope, recorder, opening.observing),
    logs: NO_LOGS,
    service: clusterIP === undefined ? NO_ADDRESS : hostAndPort(clusterIP, serviceTarget.port),
    deploy: () => Promise.resolve(undefined),
  };
}
