/** What a file in `scenarios/claims/` imports. None of it touches a cluster. */
export { counted, seconds } from "../quantities.js";
export { isAbout, known, NotChecked, type Claim } from "./claim.js";
export type { Lab, Pod, PodPlan } from "./lab.js";
export type { PodStory, Seen } from "./seen.js";
export { exitInWords, signalInWords, SIGKILL_EXIT_CODE, STUBBORN, windowsOf } from "./vocabulary.js";
