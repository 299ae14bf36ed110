/** Writes a busy cluster's log in ingress-nginx's format, whose pods are replaced again and again. */
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

const [SERVICES, REPLICAS, PER_SECOND] = [50, 3, 500];
/** Each pod lives this long, and refuses requests for the last of it. */
const [LIFE_SECONDS, CLOSED_SECONDS] = [1800, 3];
/** Apart from that, some requests get the app's own error, and some a broken connection in the middle of a pod's life. */
const EVERY = { appError: 101, broken: 31 };
const CALM_SECONDS = 120;
const START_MS = Date.parse("2025-03-04T00:00:00Z");
const AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0";

function timeOf(second: number): string {
  const [, day, month, year, time] = new Date(START_MS + second * 1000).toUTCString().split(" ");
  return `${day}/${month}/${year}:${time} +0000`;
}

/** Returns how many requests it wrote with each cause. */
export async function writeLog(file: string, lines: number): Promise<Record<string, number>> {
  const causes = { "app-error": 0, "routed-after-close": 0, unexplained: 0 };
  const seconds = lines / PER_SECOND;

  function lineOf(index: number, second: number, time: string): string {
    const slot = index % (SERVICES * REPLICAS);
    const age = second + slot * 11;
    const [generation, leftSeconds] = [Math.floor(age / LIFE_SECONDS), LIFE_SECONDS - (age % LIFE_SECONDS)];
    const isClosed = leftSeconds <= CLOSED_SECONDS && second + leftSeconds < seconds;
    const isInMiddle = Math.min(leftSeconds, LIFE_SECONDS - leftSeconds, second) > CALM_SECONDS;
    const isBroken = isClosed || (isInMiddle && index % EVERY.broken === 0);
    const status = isBroken ? 502 : index % EVERY.appError === 0 ? 500 : 200;
    if (status !== 200) causes[isClosed ? "routed-after-close" : isBroken ? "unexplained" : "app-error"]++;
    const [took, bytes] = isBroken ? ["0.001", 0] : [`0.0${10 + (index % 80)}`, 512];
    const client = `198.51.100.${index % 250} - - [${time}] "GET /items/${index}?page=2 HTTP/1.1" ${status} ${bytes || 150} "-" "${AGENT}"`;
    const upstream = `10.${generation}.${slot}.7:8080 ${bytes} ${took} ${status}`;
    return `${client} 431 ${took} [shop-service${slot % SERVICES}-80] [] ${upstream} ${index.toString(16).padStart(32, "0")}\n`;
  }

  function* eachSecond(): Generator<string> {
    for (let second = 0; second < seconds; second++) {
      const time = timeOf(second);
      yield Array.from({ length: PER_SECOND }, (_, index) => lineOf(second * PER_SECOND + index, second, time)).join(
        "",
      );
    }
  }
  await pipeline(eachSecond(), createWriteStream(file));
  return causes;
}
