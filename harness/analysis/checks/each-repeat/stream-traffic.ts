import { isOurStream } from "../../../model/streams.js";
import { unknownIf, type RepeatChecker } from "../checker.js";

export const streamTraffic: RepeatChecker = ({ repeat, baselineFailures, silentStreams }) => {
  const reasons = silentStreams
    .filter(isOurStream)
    .map(
      ({ via, connection }) =>
        `The ${via} ${connection} stream carried too little in repeat ${repeat}. Raise --rate or \`traffic.baseline\`.`,
    );
  // Errors in the baseline already explain a stream with no answers.
  return baselineFailures.length > 0 ? unknownIf() : unknownIf(...reasons);
};
