// Runs the user's script for as long as the trial takes. drainlab writes user.js, which re-exports the script.
import "./k6-statuses.js";
import * as user from "./user.js";

export * from "./user.js";
export default user.default;

const rate = Number(__ENV.DRAINLAB_RATE);
// This is an open loop, like the built-in streams. A script with scenarios of its own keeps them.
const steady = {
  executor: "constant-arrival-rate",
  rate: Math.round(rate * 60),
  timeUnit: "1m",
  duration: "24h",
  preAllocatedVUs: Math.ceil(rate * 5),
  gracefulStop: "0s",
};

const REPLACED = ["vus", "duration", "iterations", "stages", "thresholds", "systemTags"];
const kept = Object.entries(user.options ?? {}).filter(([name]) => !REPLACED.includes(name));
// Tells the probe that k6 cannot send a request again, which it does only on a reused connection.
const tags = { ...user.options?.tags, ...(user.options?.noConnectionReuse && { drainlab_no_reuse: "true" }) };
export const options = { scenarios: { steady }, ...Object.fromEntries(kept), tags };
