import { randomInt } from "node:crypto";
import { ApiException, type KubernetesListObject, type KubernetesObject } from "@kubernetes/client-node";
import { messageOf } from "../../basics/errors.js";
import { sleep, waitFor } from "../../basics/wait.js";
import { describeApiError, hasStatus, type Api } from "../api.js";
import { requestJson } from "../raw-api.js";
import { trackHealth, LATE_MS, type HealthListener, type HealthState } from "./health.js";
import { streamChanges, WentSilent } from "./stream.js";

const RENEW_SECONDS = 15;
const GIVE_UP_SECONDS = 30;
const LIST_TIMEOUT_MS = 20_000;
const PAUSES_MS = [50, 250, 500, 1000];
const PAUSE_WHEN_LOST_MS = 5000;

export interface Watcher<T> extends HealthListener {
  labelSelector?: string;
  /** Timestamps in `object` are strings, whatever its type says. After a missed deletion it is as last seen. */
  onChange(object: T, gone: boolean): void;
  /** Whether it is a gap to learn of this change late. By default it is. */
  isUrgent?(object: T, gone: boolean): boolean;
  /** A connection lasts from this long to twice as long. One that dies silently is noticed only at its end. */
  renewSeconds?: number;
  /** An interruption that lasts this long is a gap, even if no change was missed. */
  giveUpSeconds?: number;
}

export interface Watch {
  health(): HealthState;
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
  const { labelSelector = "", renewSeconds = RENEW_SECONDS, giveUpSeconds = GIVE_UP_SECONDS } = watcher;
  const health = trackHealth(path, watcher, giveUpSeconds * 1000, signal);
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
    if (watcher.isUrgent?.(object, gone) ?? true) health.changed(fromList);
    // This runs outside the reading loop, which would mistake a bug in the callback for a broken connection.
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
    // The length is random, or watches that began together would all reconnect at the same moment.
    const seconds = randomInt(renewSeconds, 2 * renewSeconds + 1);
    function onOpen(): void {
      heardAtMs = Date.now();
      health.opened();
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
        health.renewing();
      } catch (error) {
        if (signal.aborted) return;
        if (health.state() === "healthy") failures = 0;
        // A server whose storage was restored from a backup says "too large resource version".
        mustList ||= hasStatus(error, 410) || /too large resource version/i.test(causeOf(error));
        health.failed(causeOf(error), error instanceof WentSilent ? heardAtMs : Date.now());
        await sleep(pauseAfter(error, failures++), signal).catch(() => undefined);
      }
    }
  }

  function pauseAfter(error: unknown, failures: number): number {
    const askedSeconds = error instanceof ApiException ? Number(error.headers["retry-after"]) : 0;
    const ownMs = health.state() === "lost" ? PAUSE_WHEN_LOST_MS : (PAUSES_MS[failures] ?? Math.max(...PAUSES_MS));
    return Math.max(ownMs, Math.min(askedSeconds || 0, giveUpSeconds) * 1000);
  }

  /** Asks for the same changes on a second connection. If the first cannot be trusted, it returns why. */
  async function check(until: AbortSignal): Promise<string | undefined> {
    const arrived = new Set<string>();
    const due: string[] = [];
    const onEvent = (type: string, object: T): void => void (type === "BOOKMARK" || due.push(versionOf(object)));
    checks.add(arrived);
    try {
      await streamChanges(api, { path, labelSelector, resourceVersion, seconds: 1, onEvent }, until);
      const haveArrived = (): boolean => due.every((version) => arrived.has(version));
      const isAlive = await waitFor(haveArrived, { timeoutMs: LATE_MS, signal: until });
      return isAlive ? undefined : "its connection went silent";
    } catch (error) {
      until.throwIfAborted();
      return causeOf(error);
    } finally {
      checks.delete(arrived);
    }
  }

  async function catchUp(until: AbortSignal): Promise<void> {
    const deadlineMs = performance.now() + giveUpSeconds * 1000;
    for (;;) {
      await waitFor(() => health.state() !== "interrupted", { timeoutMs: giveUpSeconds * 1000, signal: until });
      if (health.state() !== "healthy") return health.giveUp();
      const cause = await check(until);
      if (cause === undefined && health.state() === "healthy") return;
      if (cause === undefined) continue;
      health.failed(cause, heardAtMs);
      connection.abort(new WentSilent(cause));
      if (performance.now() >= deadlineMs) return health.giveUp();
    }
  }

  await list(signal);
  void keepWatching();
  return { health: () => health.state(), catchUp };
}
