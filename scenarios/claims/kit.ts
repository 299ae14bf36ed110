/** Everything that a claim imports. None of it touches a cluster. */
export { isAbout, isWellBefore, known, provided, type Claim } from "../../harness/claims/claim.js";
export * from "../../harness/claims/evidence.js";
export type { Pod } from "../../harness/claims/lab.js";
export type { PodHistory } from "../../harness/claims/claim-record.js";
export { counted, seconds } from "../../harness/text/quantities.js";
