import { isRateLimited } from "../../causes/excuses.js";
import { unknownIf, type Checker } from "../checker.js";

export const rateLimit: Checker = ({ requests }) =>
  unknownIf(
    requests.some(isRateLimited) && "The app rate-limited the probe with 429. Lower --rate, or exempt the probe.",
  );
