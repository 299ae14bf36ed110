import { expect, test } from "vitest";
import { secretsOf } from "./secrets.js";

const pod = (container: object) => ({
  kind: "StatefulSet",
  metadata: { name: "checkout" },
  spec: { template: { spec: { containers: [{ name: "web", image: "shop/web:1", ...container }] } } },
});
const env = (values: object) => pod({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });

test("a Secret's values count, however short, and whatever its shape", () => {
  const secrets = [
    { kind: "Secret", stringData: { pin: 1, flag: true }, data: { key: btoa("abc") } },
    { kind: "Secret", stringData: "misplaced" },
  ];
  expect(secretsOf(secrets)).toEqual(["1", "true", "YWJj", "abc", "misplaced"]);
});

test("a literal env value counts, unless both it and its name are plainly a setting", () => {
  const secret = { DB_PASSWORD: "abc", SECRET_KEY: "80", ANYTHING: "s3cr3t", DB: "postgres://me:pw@db/shop" };
  const plain = { PORT: "8080", LEVEL: "info", WAIT: "30s", DB_HOST: "db.shop.svc:5432", HOME: "/var/www" };
  expect(secretsOf([env({ ...secret, ...plain })])).toEqual(Object.values(secret));
});

test("so do the credentials in a command, a probe's header and a ConfigMap", () => {
  const readinessProbe = { httpGet: { httpHeaders: [{ name: "X-Token", value: "two" }] } };
  const data = { API_KEY: "three", DB: "redis://:four@cache", "app.js": "const token = next();\n", MODE: "fast" };
  const objects = [pod({ args: ["--password", "one", "--port", "80"], readinessProbe }), { kind: "ConfigMap", data }];
  expect(secretsOf(objects)).toEqual(["one", "two", "three", "four"]);
});

test("a value that is the name of an object, a pod or a container does not", () => {
  expect(secretsOf([pod({}), { kind: "Secret", stringData: { a: "checkout", b: "checkout-0", c: "web" } }])).toEqual(
    [],
  );
});
