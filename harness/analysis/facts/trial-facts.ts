import type { Trial } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import type { Digest } from "../digest/digest.js";
import { terminationsOf } from "./find-terminations.js";
import { completeFromOutside } from "./outside.js";
import { podsOf } from "./pods.js";
import { repeatsOf } from "./repeats.js";
import type { RoundFacts } from "./round.js";
import { shutdownsOf } from "./shutdown.js";

export type TrialFacts = ReturnType<typeof trialFactsOf>;

/** What happened in a trial, before anything is blamed or judged. */
export function trialFactsOf(trial: Trial, digest: Digest, round: RoundFacts) {
  // This comes first, since it changes the digest's requests.
  const { terminations, unclearAnswers } =
    trial.app === "user"
      ? completeFromOutside(trial, digest, round)
      : { terminations: terminationsOf(digest, round, trial.traffic.streams), unclearAnswers: 0 };
  const repeats = repeatsOf(digest, terminations, trial);
  // `concat` sizes its array once, where `flatMap` grows it and leaves each smaller one to the collector.
  const requests = ([] as Request[]).concat(...repeats.map((repeat) => repeat.requests));
  const pods = podsOf(digest, terminations, round);
  const shutdowns = shutdownsOf(trial, digest, pods, round);
  return { trial, digest, round, terminations, unclearAnswers, repeats, requests, pods, shutdowns };
}
