import { randomInt } from "node:crypto";
import { ApiException, type KubernetesListObject, type KubernetesObject } from "@kubernetes/client-node";
import { messageOf } from "../../errors.js";
import { sleep, waitFor } from "../../wait.js";
import { describeApiError, hasStatus, type Api } from "../api.js";
import { requestJson } from "../raw-api.js";
import { createSight, LATE_MS, type SightListener, type SightState } from "./health.js";
import { streamChanges, WentSilent } from "./stream.js";

const RENEW_SECONDS = 15;
const PATIENCE_SECONDS = 30;
const LIST_TIMEOUT_MS = 20_000;
const PAUSES_MS = [50, 250, 500, 1000];
const PAUSE_WHEN_LOST_MS = 5000;

export interface Watcher<T> extends SightListener {
  labelSelector?: string;
  /** Timestamps in `object` are strings, whatever its type says. One that went unseen comes as it was last seen. */
  onChange(object: T, gone: boolean): void;
  /** Whether it is a gap to learn of this change late. By default it is. */
  isUrgent?(object: T, gone: boolean): boolean;
  /** A connection lasts from this to twice as long, and one that dies in silence is noticed only then. */
  renewSeconds?: number;
  /** How long it may be blind before that is a gap by itself. */
  patienceSeconds?: number;
}

export interface Watch {
  sight(): SightState;
  /** Resolves once every change up to a second from now has been passed on, or a gap has been reported. */
  catchUp(signal: AbortSignal): Promise<void>;
}

const versionOf = ({ metadata }: Pick<KubernetesObject, "metadata">): string => metadata?.resourceVersion ?? "";
const keyOf = ({ metadata }: KubernetesObject): string => metadata?.uid ?? metadata?.name ?? "";

function causeOf(error: unknown): string {
  const cause = describeApiError(error) ?? messageOf(error);
  return error instanceof ApiException && !cause.includes(`${error.code}`) ? `HTTP ${error.code}: ${cause}` : cause;
}

/**
 * Reports the objects under `path` and then every change to them, until `signal` aborts. It returns after the first list.
 * Whatever breaks it, it resumes from the last version that it saw, or lists again where the server no longer has that.
 */
export async function watchObjects<T extends KubernetesObject>(
  api: Api,
  path: string,
  watcher: Watcher<T>,
  signal: AbortSignal,
): Promise<Watch> {
  const { labelSelector = "", renewSeconds = RENEW_SECONDS, patienceSeconds = PATIENCE_SECONDS } = watcher;
  const sight = createSight(path, watcher, patienceSeconds * 1000, signal);
  const known = new Map<string, T>();
  /** For each check that is under way, the versions that have arrived since it began. */
  const checks = new Set<Set<string>>();
  let resourceVersion = "";
  let heardAtMs = Date.now();
  let connection = new AbortController();
  signal.addEventListener("abort", () => connection.abort(), { once: true });

  function pass(object: T, gone: boolean, fromList: boolean): void {
    if (gone) known.delete(keyOf(object));
    else known.set(keyOf(object), object);
    if (watcher.isUrgent?.(object, gone) ?? true) sight.changed(fromList);
    // Outside the loop, which would take a bug in it for a broken connection.
    queueMicrotask(() => signal.aborted || watcher.onChange(object, gone));
  }

  async function list(until: AbortSignal): Promise<void> {
    const query = new URLSearchParams({ labelSelector }).toString();
    const listed = await requestJson<KubernetesListObject<T>>(api, `${path}?${query}`, { signal: until });
    const before = new Map(known);
    for (const object of listed.items) {
      const old = before.get(keyOf(object));
      if (!old || versionOf(old) !== versionOf(object)) pass(object, false, true);
      before.delete(keyOf(object));
    }
    for (const object of before.values()) pass(object, true, true);
    resourceVersion = versionOf(listed);
  }

  function follow(): Promise<void> {
    // Watches that began together would otherwise all shake hands at the same moment.
    const seconds = randomInt(renewSeconds, 2 * renewSeconds + 1);
    function onOpen(): void {
      heardAtMs = Date.now();
      sight.opened();
    }
    function onEvent(type: string, object: T): void {
      [heardAtMs, resourceVersion] = [Date.now(), versionOf(object)];
      for (const arrived of checks) arrived.add(resourceVersion);
      if (type !== "BOOKMARK") pass(object, type === "DELETED", false);
    }
    return streamChanges(api, { path, labelSelector, resourceVersion, seconds, onOpen, onEvent }, connection.signal);
  }

  async function keepWatching(): Promise<void> {
    let [failures, mustList] = [0, false];
    while (!signal.aborted) {
      connection = new AbortController();
      try {
        if (mustList) await list(AbortSignal.any([connection.signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]));
        mustList = false;
        await follow();
        [failures, heardAtMs] = [0, Date.now()];
        sight.renewing();
      } catch (error) {
        if (signal.aborted) return;
        if (sight.state() === "sees") failures = 0;
        // The second is what a server says whose storage was restored from a backup.
        mustList ||= hasStatus(error, 410) || /too large resource version/i.test(causeOf(error));
        sight.failed(causeOf(error), error instanceof WentSilent ? heardAtMs : Date.now());
        await sleep(pauseAfter(error, failures++), signal).catch(() => undefined);
      }
    }
  }

  function pauseAfter(error: unknown, failures: number): number {
    const askedSeconds = error instanceof ApiException ? Number(error.headers["retry-after"]) : 0;
    const ownMs = sight.state() === "lost" ? PAUSE_WHEN_LOST_MS : (PAUSES_MS[failures] ?? Math.max(...PAUSES_MS));
    return Math.max(ownMs, Math.min(askedSeconds || 0, patienceSeconds) * 1000);
  }

  /** Asks for the same changes on a second connection. Returns why the first cannot be believed, if so. */
  async function check(until: AbortSignal): Promise<string | undefined> {
    const arrived = new Set<string>();
    const due: string[] = [];
    const onEvent = (type: string, object: T): void => void (type === "BOOKMARK" || due.push(versionOf(object)));
    checks.add(arrived);
    try {
      await streamChanges(api, { path, labelSelector, resourceVersion, seconds: 1, onEvent }, until);
      const haveArrived = (): boolean => due.every((version) => arrived.has(version));
      return (await waitFor(haveArrived, { timeoutMs: LATE_MS, signal: until }))
        ? undefined
        : "its connection went silent";
    } catch (error) {
      until.throwIfAborted();
      return causeOf(error);
    } finally {
      checks.delete(arrived);
    }
  }

  async function catchUp(until: AbortSignal): Promise<void> {
    const deadlineMs = performance.now() + patienceSeconds * 1000;
    for (;;) {
      await waitFor(() => sight.state() !== "blind", { timeoutMs: patienceSeconds * 1000, signal: until });
      if (sight.state() !== "sees") return sight.giveUp();
      const cause = await check(until);
      if (cause === undefined && sight.state() === "sees") return;
      if (cause === undefined) continue;
      sight.failed(cause, heardAtMs);
      connection.abort(new WentSilent(cause));
      if (performance.now() >= deadlineMs) return sight.giveUp();
    }
  }

  await list(signal);
  void keepWatching();
  return { sight: () => sight.state(), catchUp };
}
