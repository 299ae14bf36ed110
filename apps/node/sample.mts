// What the sample programs share: their log, and how ON_SIGNAL chooses the way that they stop.
import { writeSync } from "node:fs";

const { ON_SIGNAL = "drain", LAME_DUCK_SECONDS = "3", PORT = "8080", POD_UID = "" } = process.env;
export const [port, podUid, onSignal] = [Number(PORT), POD_UID, ON_SIGNAL];
export const lameDuckMs = Number(LAME_DUCK_SECONDS) * 1000;

let lines = 0;

// Written at once, so that SIGKILL loses nothing, and numbered, so that a reader can tell if it did.
export function log(type: string, fields: object = {}): void {
  writeSync(1, `${JSON.stringify({ type, line: ++lines, atMs: Date.now(), ...fields })}\n`);
}

export const exit = (): never => process.exit(0);

/** Unless `own` has another, `drain` is `finish` after the lame-duck time. Returns what to call once the program serves. */
export function stopOnSignal(own: Record<string, () => void> & { finish(): void }): (port?: number) => void {
  const behaviours: Record<string, (() => void) | null> = {
    none: null,
    exit,
    drain: () => void setTimeout(() => own.finish(), lameDuckMs),
    ...own,
  };
  const behaviour = behaviours[onSignal];
  if (behaviour === undefined) {
    console.error(`ON_SIGNAL must be one of ${Object.keys(behaviours).join(", ")}, not "${onSignal}"`);
    process.exit(2);
  }
  if (behaviour) {
    process.on("SIGTERM", (signal) => {
      log("signal", { signal });
      behaviour();
    });
  }
  process.on("exit", (code) => log("exit", { code }));
  return (port) => log("listening", { port, pid: process.pid, hasHandler: behaviour !== null });
}
