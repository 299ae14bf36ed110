import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanerFor, REDACTED, redactorFor, stringifierFor } from "./redact.js";
import { LOG_HEADING } from "./users-output.js";

const QUICK = { seed: 1, numRuns: 300 };
const FORMS = {
  plain: (text: string) => text,
  JSON: (text: string) => JSON.stringify(text).slice(1, -1),
  "URL-encoded": encodeURIComponent,
  base64: (text: string) => Buffer.from(text).toString("base64"),
};

const anySecret = fc.oneof(fc.string({ minLength: 8 }), fc.string({ minLength: 8, unit: "binary" }));
const written = (entry: object, secrets: string[]) =>
  JSON.parse(stringifierFor(secrets)(entry)) as Record<string, unknown>;

test.each(Object.entries(FORMS))("no secret survives in free text: %s", (_, encode) => {
  const field = fc.constantFrom("detail", "message", "text", "notes", "flags", "exec", "path", "fix");
  fc.assert(
    fc.property(anySecret, fc.array(anySecret), field, fc.boolean(), (secret, others, key, isList) => {
      const text = `<${encode(secret)}> and again <${encode(secret)}>`;
      const kept = String(written({ [key]: isList ? [text] : text }, [...others, secret])[key]);
      expect(kept).not.toContain(encode(secret));
      expect(kept).toContain(REDACTED);
    }),
    QUICK,
  );
});

test("other fields are untouched, even where they equal a secret", () => {
  fc.assert(
    fc.property(anySecret, (secret) => {
      const entry = { type: secret, pod: secret, victims: [secret], atMs: 12_345_678, ready: true };
      expect(written(entry, [secret, "12345678", "true"])).toEqual(entry);
    }),
    QUICK,
  );
});

test.each([
  ["a token without its scheme", ["Bearer abcd1234"], "bad token abcd1234", `bad token ${REDACTED}`],
  ["one line of a key", ["first-line\nsecond-line\n"], "at second-line", `at ${REDACTED}`],
  ["the password of a URL", ["postgres://me:hunter2222@db"], "wrong: hunter2222", `wrong: ${REDACTED}`],
  ["a value in base64", ["hunter2222"], "got aHVudGVyMjIyMg==", `got ${REDACTED}==`],
  ["the whole of a secret that holds another", ["abcd", "abcd-efgh"], "abcd-efgh", REDACTED],
  ["a JSON web token that it was not told of", [], "got eyJhbGciOiJub25lIn0.e30.c2ln", `got ${REDACTED}`],
  ["a value inside other base64", ["hunter2222"], "got Ym9iOmh1bnRlcjIyMjI=", `got Ym9iOm${REDACTED}I=`],
  ["a hook's token", [], "curl -H 'Authorization: Bearer abcd1234' x", `curl -H 'Authorization: Bearer ${REDACTED}' x`],
  [
    "a password that it was not told of",
    [],
    "curl http://me:hunter2@x?token=abcd1234",
    `curl http://me:${REDACTED}@x?token=${REDACTED}`,
  ],
  ["nothing for a value too short to be a secret", ["", "on", "1"], "connection 1", "connection 1"],
])("takes out %s", (_, secrets, text, left) => {
  expect(redactorFor(secrets)(text)).toBe(left);
});

test.each([
  '{"user":"me","password":"hunter 2"}',
  String.raw`{"msg":"{\"apiKey\":\"hunter2\"}"}`,
  "password='hunter 2'",
  "{'password': 'hunter2'}",
  ':password => "hunter2"',
  'db_password = "hunter2"',
  "password: hunter was wrong",
  "SECRET_KEY=hunter2",
  "AWS_SECRET_ACCESS_KEY=hunter2 ./serve",
  "PGPASSWORD=hunter psql",
  "DB_PASS=a,b;hunter",
  "-Dspring.datasource.password=hunter2",
  "serve --password hunter",
  "serve --db-password=hunter",
  'serve --api-key "my hunter"',
  '["serve","--password","hunter2"]',
  "mysql -uroot -phunter2 -e stop",
  "redis-cli -h db -a hunter2 shutdown",
  "curl -u me:hunter2 localhost",
  "curl -H 'X-Tenant: hunter' localhost",
  "Authorization: Token hunter",
  "Cookie: a=b; sid=hunter2",
  "redis://:hunter2@cache",
  "postgres://me:p@hunter2@db/shop",
  "https://hunter2@git.example/x",
  "me:hunter2@tcp(db:3306)/shop",
  "/export?page=1&sig=hunter2&x=1",
  "<password>hunter2</password>",
  '{"name":"ANYTHING","value":"hunter2"}',
  'core.EnvVar{Name:"ANYTHING", Value:"hunter2"}',
  "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
  "got ghp_hunter2hunter2hunter2hunter2",
])("takes the credential out of %s, unasked", (text) => {
  const redact = redactorFor([]);
  expect(redact(text)).not.toContain("hunter");
  expect(redact(redact(text))).toBe(redact(text));
});

test.each([
  'MountVolume.SetUp failed for volume "db-secret" : secret "db" not found',
  'The cluster refused secret/db-secret: Secret "db-secret" is invalid',
  "failed to fetch anonymous token: unexpected status 403",
  "couldn't find key password in Secret shop/db",
  "secretName: db, automountServiceAccountToken: false",
  "serve --password-file /run/db --token $(TOKEN)",
  "docker.io/library/node:24@sha256:abc",
  "mysql -p -e stop",
])("leaves %s as it is", (text) => {
  expect(redactorFor([])(text)).toBe(text);
});

test("a short value goes where it is quoted or assigned, and from all of a program's own output", () => {
  const redact = redactorFor(["1", "abc"]);
  expect(redact('Invalid value: "abc", N=1')).toBe(`Invalid value: "${REDACTED}", N=${REDACTED}`);
  expect(redact.output("login abc failed at 10.0.0.1")).toBe(`login ${REDACTED} failed at 10.0.0.1`);
});

test("a value that a message cuts short goes too", () => {
  expect(redactorFor(["0123456789abcdefghij"])('got "0123456789abcde…"')).toBe(`got "${REDACTED}…"`);
});

test("a command is read as a whole", () => {
  const { exec } = written({ exec: ["stop", "--password", "two words", "--pin", "7", "abc", "--wait", "5"] }, ["abc"]);
  expect(exec).toEqual(["stop", "--password", REDACTED, "--pin", REDACTED, REDACTED, "--wait", "5"]);
});

test.each(["1", "true", "sleep", "node", "red", "sh", "shutting", "restarted"])(
  "the password %s changes no evidence",
  (secret) => {
    const entries = [
      { type: "not-ready", detail: "Pod app-1 crashed: app exited with code 1 (Error), and ready is true." },
      { type: "node", name: "worker-1", ready: true, message: "node is shutting down" },
      { type: "event", reason: "Killing", message: "Container node failed, will be restarted" },
      { type: "output", pod: "1", text: "node 1 is shutting down" },
      { settings: { preStop: { exec: ["sleep", "1"] } } },
      { settings: { preStop: { exec: ["/bin/sh", "-c", "sleep 1"] } } },
      { flags: ["--repeat", "1", "--node", "worker-1", "--header", `Authorization: ${REDACTED}`] },
    ];
    for (const entry of entries) expect(written(entry, [secret])).toEqual(entry);
  },
);

test("whatever the secret, an entry keeps its shape, and a second pass changes nothing", () => {
  fc.assert(
    fc.property(fc.string(), fc.array(fc.string()), (secret, words) => {
      const once = written({ type: "gap", detail: `<${secret}> <${secret}>`, flags: words }, [secret]);
      expect(once).toEqual({ type: "gap", detail: expect.any(String), flags: words.map(() => expect.any(String)) });
      expect(written({ detail: REDACTED }, [secret])).toEqual({ detail: REDACTED });
    }),
    QUICK,
  );
});

test("run.json has no value from a patch, a set-up command or a kind configuration", () => {
  const container = { name: "app", args: ["--token", "hunter1"], env: [{ name: "ANYTHING", value: "hunter2" }] };
  const run = {
    trials: [{ id: "a/token=x/b", patches: [{ annotations: { "db-password": "hunter3" }, containers: [container] }] }],
    options: {
      cluster: {
        setup: [{ command: "helm install --set password=hunter4", folder: "." }],
        kindConfig: { containerdConfigPatches: ['password = "hunter5"'] },
      },
    },
    answer: { exitCode: 3, reason: "at http://me:hunter6@db" },
  };
  const text = stringifierFor([])(run);
  expect(text).not.toContain("hunter");
  expect(text).toContain("a/token=x/b");
});

test.each([false, true])("a check's reasons are cleaned like inconclusiveReasons (includeLogs: %s)", (includeLogs) => {
  const reasons = [`The workload never got ready. password=hunter1\n${LOG_HEADING}\n  a line of the log`];
  const trial = { inconclusiveReasons: reasons, checks: [{ id: "workload-ready", answer: "unknown", reasons }] };
  const { checks, inconclusiveReasons } = cleanerFor([], { includeLogs })(trial);
  expect(checks[0]?.reasons).toEqual(inconclusiveReasons);
  expect(JSON.stringify(checks)).not.toContain("hunter1");
  expect(JSON.stringify(checks).includes("a line of the log")).toBe(includeLogs);
});
