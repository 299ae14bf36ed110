// Waking up costs more than a request does, so all streams share one timer. This is the interval at the highest rate.
export const GRAIN_MS = 5;

interface Schedule {
  dueMs: number;
  intervalMs: number;
  tick(lateMs: number): void;
}

const schedules = new Set<Schedule>();
let timer: NodeJS.Timeout | undefined;

function setTimer(): void {
  clearTimeout(timer);
  let firstMs = Infinity;
  for (const { dueMs } of schedules) firstMs = Math.min(firstMs, dueMs);
  const wakeMs = Math.ceil(firstMs / GRAIN_MS) * GRAIN_MS;
  if (schedules.size > 0) timer = setTimeout(catchUp, Math.max(1, Math.ceil(wakeMs - performance.now())));
}

function catchUp(): void {
  for (const it of schedules)
    for (const nowMs = performance.now(); it.dueMs <= nowMs; it.dueMs += it.intervalMs) it.tick(nowMs - it.dueMs);
  setTimer();
}

/** Open loop: calls `tick` `rate` times a second without waiting for earlier calls, and says how late each one is. */
export function onSchedule(rate: number, tick: (lateMs: number) => void): () => void {
  const intervalMs = 1000 / rate;
  // Streams that start together would otherwise send together.
  const schedule = { dueMs: performance.now() + Math.random() * intervalMs, intervalMs, tick };
  schedules.add(schedule);
  setTimer();
  return () => {
    schedules.delete(schedule);
    setTimer();
  };
}
