/** What a file in `scenarios/claims/` imports. None of it touches a cluster. */
export { counted, seconds } from "../text/quantities.js";
export { isAbout, isWellBefore, known, provided, type Claim } from "./claim.js";
export type { Pod } from "./lab.js";
export type { PodStory } from "./seen.js";
export {
  exitInWords,
  requestInFlight,
  signalInWords,
  sigtermMs,
  STUBBORN,
  wasKilled,
  windowsOf,
} from "./vocabulary.js";
