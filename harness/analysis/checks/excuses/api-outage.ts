import { RUN_AGAIN } from "../../digest/digest.js";
import { unknownIf, type Checker } from "../checker.js";

export const apiOutage: Checker = ({ excused }) => {
  const { losses, heldUp } = excused.byApi;
  const repeats = new Set([...[...losses].map(({ request }) => request), ...heldUp].map(({ repeat }) => repeat));
  const reasonFor = (repeat: number): string =>
    `The API server was away in repeat ${repeat}, which may be why requests failed or pods were held up. ${RUN_AGAIN}`;
  return unknownIf(...[...repeats].map(reasonFor));
};
