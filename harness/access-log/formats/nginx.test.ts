import { describe, expect, test } from "vitest";
import { outcomeOf, readOne } from "../testing/read.js";

const AT = Date.parse("2026-03-10T12:00:05Z");
const line = (status, upstream, { bytes = 150, method = "GET", names = "[shop-web-80] []" } = {}) =>
  `192.0.2.1 - - [10/Mar/2026:13:00:05 +0100] "${method} /a HTTP/2.0" ${status} ${bytes} "-" "curl" 90 0.250 ${names} ${upstream} 0f3a`;

describe("ingress-nginx", () => {
  test("logs the end, in whole seconds and in its own zone, and each try", () => {
    expect(readOne(line(200, "10.0.0.1:80, [fd00::2]:80 0, 150 0.050, 0.200 502, 200"))).toEqual({
      startMs: AT + 500 - 250,
      errorMs: 500,
      service: "shop-web-80",
      status: 200,
      attempts: [
        { address: "10.0.0.1:80", ending: "no-answer", status: 502, tookMs: 50 },
        { address: "[fd00::2]:80", ending: "answered", status: 200, tookMs: 200 },
      ],
    });
  });

  test.each([
    [404, "10.0.0.1:80 150 0.250 404", "answered"],
    [101, "10.0.0.1:80 0 0.250 101", "answered"],
    [503, "10.0.0.1:80 0 0.250 503", "app-error"],
    [502, "10.0.0.1:80 150 0.250 502", "app-error"],
    [502, "10.0.0.1:80 0 0.250 502", "no-answer"],
    [504, "10.0.0.1:80 0 0.250 504", "timed-out"],
    [499, "10.0.0.1:80 0 0.250 -", "abandoned"],
    [200, "10.0.0.1:80, 10.0.0.2:80 0, 9 0.200, 0.050 504, 200", "timed-out, answered"],
    [502, "10.0.0.1:80, upstream_balancer 0, 0 0.250, 0.000 502, 502", "no-answer"],
    [
      502,
      "10.0.0.1:80, 10.0.0.2:80 : 10.0.0.9:80 0, 0 : 9 0.100, 0.100 : 0.050 502, 502 : 502",
      "no-answer, no-answer",
    ],
    [503, "- : 10.0.0.9:80 - : 9 - : 0.050 - : 503", "maybe-no-pod"],
    [502, "upstream_balancer 0 0.000 502", "no-pod"],
    [502, "0.0.0.1:80 0 0.000 502", "no-pod"],
    [503, "- - - -", "maybe-no-pod"],
    [500, "- - - -", "gateway-error"],
    [308, "- - - -", "handled"],
    [200, "unix:/run/app.sock 9 0.250 200", "its upstream is no address and port"],
    [200, "10.0.0.999:80 9 0.250 200", "its upstream is no address and port"],
    [200, "10.0.0.1:80, 10.0.0.2:80 0, 9 0.200, 0.050 504", "its upstream fields list different numbers of tries"],
  ])("%s with %s is %s", (status, upstream, outcome) => {
    expect(outcomeOf(line(status, upstream))).toBe(outcome);
  });

  test("an empty 502 is the app's, unless the request was a HEAD", () => {
    expect(outcomeOf(line(502, "10.0.0.1:80 0 0.250 502", { bytes: 0 }))).toBe("app-error");
    expect(outcomeOf(line(502, "10.0.0.1:80 0 0.250 502", { bytes: 0, method: "HEAD" }))).toBe("app-error-or-dropped");
  });

  test("two lines that lost their line break do not pass for one request", () => {
    expect(outcomeOf(line(200, "10.0.0.1:80 9 0.250 200").repeat(2))).toMatch(/has other fields/);
  });

  test("a canary's request belongs to the canary", () => {
    const names = "[shop-web-80] [shop-canary-80]";
    expect(readOne(line(200, "10.0.0.1:80 9 0.250 200", { names })).service).toBe("shop-canary-80");
  });

  test("older formats, added fields and a user's name read the same", () => {
    const current = line(200, "10.0.0.1:80 9 0.250 200");
    const older = current.replace(" []", "");
    const others = [
      older,
      older.replace(" - - ", " - [192.0.2.1] - - "),
      older.replace(" 0f3a", ""),
      `${current} a.test`,
    ];
    others.push(current.replace(" - - ", " - a [01/Jan/2020:00:00:00 +0000] "));
    for (const other of others) expect(readOne(other)).toEqual(readOne(current));
  });
});

describe("--log-format", () => {
  const bare = '$remote_addr [$time_iso8601] "$request" $status ${request_time}s $upstream_addr';
  const logged = '192.0.2.1 [2026-03-10T07:00:05-05:00] "GET /a HTTP/1.1" 200 0.250s 10.0.0.1:80';

  test.each([
    bare,
    `'${bare}'`,
    `log_format main '${bare}';`,
    `log_format  main escape=default '$remote_addr [$time_iso8601] ' # who's asking\n  "\\"$request\\" $status "\n '\${request_time}s $upstream_addr';\n`,
    `log-format-upstream: >-\n  ${bare.replace(" $status", "\n  $status")}`,
  ])("takes %j", (format) => {
    expect(readOne(logged, format)).toEqual({
      startMs: AT + 250,
      errorMs: 500,
      service: "",
      status: 200,
      attempts: [{ address: "10.0.0.1:80", ending: "answered", status: 200, tookMs: 250 }],
    });
  });

  test("reads a format that is shaped like JSON, with escaped quotes and empty values", () => {
    const format = `log_format j escape=json '{"t": $msec, "url": "$host$request_uri", "status": $status, "up": "$upstream_addr", '
      '"took": "$upstream_response_time", "c": "$upstream_connect_time", "ns": "$namespace", "svc": "$service_name"}';`;
    const start = `{"t": ${AT / 1000}.125, "url": "a.test/\\", \\"status\\": 500\\\\", "status": `;
    const retried = `${start}200, "up": "10.0.0.1:80, 10.0.0.2:80", "took": "0.025, 0.100", "c": "-, 0.001", "ns": "shop", "svc": "web"}`;
    expect(readOne(retried, format)).toMatchObject({ startMs: AT, errorMs: 0, service: "shop/web", status: 200 });
    expect(outcomeOf(retried, format)).toBe("not-connected, answered");
    expect(outcomeOf(`${start}503, "up": "", "took": "", "c": "", "ns": "", "svc": ""}`, format)).toBe("maybe-no-pod");
  });

  test.each([
    ["$msec\\t$status\\t$upstream_addr\\t$request_time", "1.000\t200\t10.0.0.1:80, 10.0.0.2:80\t0.100"],
    ["t=$msec, up=$upstream_addr, s=$status, d=$request_time", "t=1.000, up=10.0.0.1:80, 10.0.0.2:80, s=200, d=0.100"],
    [
      "$http_x_forwarded_for $request $msec $status $request_time [$upstream_addr] $http_user_agent",
      "192.0.2.1, 192.0.2.2 GET / HTTP/1.1 1.000 200 0.100 [[fd00::1]:80, [fd00::2]:80] a b c",
    ],
  ])("finds the tries in %s", (format, text) => expect(outcomeOf(text, format)).toBe("no-answer, answered"));

  test("a client's separators cannot move other values into a field", () => {
    const format = "$msec|$http_user_agent|$status|$request_time|$upstream_addr|$request_id";
    expect(outcomeOf("1.000|a|502|0.100|10.6.6.6:80|200|0.100|10.0.0.1:80|0f3a", format)).toMatch(/does not match/);
  });

  test("names all that a format lacks", () => {
    expect(() => readOne("", "$remote_addr $status")).toThrow(
      [
        "--log-format: it lacks the time; expected $time_local or $time_iso8601 or $msec",
        "--log-format: it lacks the pod's address; expected $upstream_addr",
        "--log-format: it lacks how long a request took; expected $request_time or $upstream_response_time",
      ].join("\n"),
    );
    expect(() => readOne("", " - [] ")).toThrow("single quotes");
  });
});
