import { aboutPods, unknownIf, type RepeatChecker } from "../checker.js";

export const podTraffic: RepeatChecker = ({ terminations }) =>
  unknownIf(
    aboutPods(
      terminations.filter(({ reached, outside }) => !reached && !outside),
      "had no traffic just before stopping. Check the Service's selector, or raise --rate.",
    ),
    aboutPods(
      terminations.filter(({ reached, outside }) => !reached && outside),
      "had no traffic that is known of just before stopping. Keep the ingress path among the streams, since it names each pod, or raise --rate.",
    ),
  );
