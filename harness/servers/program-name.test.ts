import fc from "fast-check";
import { expect, test } from "vitest";
import { programNameOf, withoutStarters } from "./program-name.js";

const SEEDED = { seed: 39, numRuns: 500 };

test.each([
  ["nginx: master process nginx -g daemon off;", "nginx"],
  ["php-fpm: pool www", "php-fpm"],
  ["puma 6.6.0 (tcp://0.0.0.0:8080) [app]", "puma"],
  ["next-server (v15.1.0)", "next-server"],
  ["/usr/bin/python3 /usr/bin/gunicorn --bind=:8080 app:app", "python3 gunicorn"],
  ["python3.13 -u -m uvicorn app:app", "python3.13 uvicorn"],
  ["python -c import", "python"],
  ["ruby -S puma", "ruby puma"],
  ["node --max-old-space-size=512 dist/server.js", "node server.js"],
  ["node --max-old-space-size=512 node_modules/.bin/next start", "node next"],
  ["dotnet exec /app/Shop.dll", "dotnet Shop.dll"],
  ["java -Xmx1g -jar /app/shop.jar", "java shop.jar"],
  ["java -cp /app/lib com.example.Shop", "java com.example.Shop"],
  ["java -Dname=a b org.apache.catalina.startup.Bootstrap start", "java org.apache.catalina.startup.Bootstrap"],
  ["/bin/sh -ec serve", "sh -c"],
  ["bash -euo pipefail -c serve", "bash -c"],
  ["bash -e /start.sh", "bash start.sh"],
  ["$(SERVER)", "?"],
  ["", "?"],
])("`%s` is %s", (line, name) => {
  expect(programNameOf(line.split(" "))).toBe(name);
});

test.each([
  ["/sbin/tini -g -- bundle exec puma -C puma.rb", "puma -C puma.rb"],
  ["env HOME=/a/b poetry run gunicorn app:app", "gunicorn app:app"],
  ["/docker-entrypoint.sh nginx", "nginx"],
  ["/docker-entrypoint.sh", "/docker-entrypoint.sh"],
  ["node run", "node run"],
])("`%s` starts `%s`", (line, started) => {
  expect(withoutStarters(line.split(" ")).join(" ")).toBe(started);
});

const secrets = fc.constantFrom("Hunter2", "a/Hunter2", "my.own.Hunter2", "https://user:pass@host/Hunter2");
const programs = fc.constantFrom("sh", "bash", "python3", "ruby", "node", "dotnet", "java", "nginx", "/app/shop");

test("the value of a flag is never in a name", () => {
  const flags = secrets.chain((secret) =>
    fc.constantFrom(["--password", secret], [`--password=${secret}`], [`-Dpassword=${secret}`], [`-k${secret}`]),
  );
  const starters = fc.constantFrom([], ["tini", "--"], ["env", "A=b"]);
  const check = fc.property(starters, programs, fc.array(flags, { maxLength: 3 }), (before, program, args) => {
    expect(programNameOf(withoutStarters([...before, program, ...args.flat()]))).not.toContain("Hunter2");
  });
  fc.assert(check, SEEDED);
});

test("nothing that follows a script is in its name", () => {
  const starts = fc.constantFrom(
    "sh -c",
    "bash run.sh",
    "python3 -m app",
    "node app.js",
    "java Main",
    "java -jar a.jar",
  );
  const args = fc.array(fc.oneof(secrets, fc.constantFrom("-jar", "-m", "-c", "--token")));
  const check = fc.property(starts, args, (start, rest) => {
    expect(programNameOf([...start.split(" "), ...rest])).toBe(programNameOf(start.split(" ")));
  });
  fc.assert(check, SEEDED);
});

test.each([
  ["bash -s Hunter2", "bash"],
  ["ruby -I Hunter2 app.rb", "ruby"],
  ["node --password=two Hunter2 app.js", "node"],
  ["entrypoint.sh --key=a/Hunter2", "?"],
  ["entrypoint.sh redis://host/Hunter2", "?"],
  ["KEY=a/Hunter2", "?"],
])("`%s` is only %s", (line, name) => {
  expect(programNameOf(withoutStarters(line.split(" ")))).toBe(name);
});

test("a name is one or two short, plain words", () => {
  const words = fc.array(
    fc.oneof(programs, fc.string({ unit: "binary" }), fc.string({ minLength: 70, maxLength: 90 })),
  );
  const check = fc.property(words, (it) => {
    expect(programNameOf(it)).toMatch(/^\?$|^[\w@[\].+-]{1,80}( [\w@[\].+-]{1,80})?$/);
  });
  fc.assert(check, SEEDED);
});
