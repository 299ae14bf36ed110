import { expect, test } from "vitest";
import { moveTo } from "./move.js";

const COPY = { namespaces: ["prod", "data"], services: ["db", "web"] };
const object = (kind: string, fields: object, apiVersion = "v1") => ({
  apiVersion,
  kind,
  metadata: { name: "a" },
  ...fields,
});

test.each([
  ["db.prod", "db.trial"],
  ["postgres://me@db.data:5432/shop", "postgres://me@db.trial:5432/shop"],
  ["db-0.db.prod.svc.cluster.local", "db-0.db.trial.svc.cluster.local"],
  ["web.prod,db.prod.svc", "web.trial,db.trial.svc"],
])("points %s at the copy", (address, moved) => {
  const original = object("ConfigMap", { data: { address } });
  expect(moveTo("trial", original, COPY).data).toEqual({ address: moved });
  expect(original).toEqual(object("ConfigMap", { data: { address } }));
});

test.each(["prod", "cache.prod", "db.staging", "my-db.prod", "db.production", "db.prod-eu", "db.prod.example.com"])(
  "leaves %s, which is no Service of the copy",
  (address) => {
    const original = object("ConfigMap", { data: { address } });
    expect(moveTo("trial", original, COPY)).toEqual(original);
  },
);

test("moves an address inside a Secret, and keeps its other bytes", () => {
  const secret = (host: string) =>
    object("Secret", { data: { url: btoa(`\xff\x00 ${host}:5432`), key: btoa("\xfe\x80") } });
  expect(moveTo("trial", secret("db.prod"), COPY)).toEqual(secret("db.trial"));
});

test.each([
  ["RoleBinding", "a"],
  ["ClusterRoleBinding", "a-trial"],
])("binds a %s to the copy's own accounts, under the name %s", (kind, name) => {
  const subjects = [{ namespace: "prod" }, { namespace: "monitoring" }];
  expect(moveTo("trial", object(kind, { subjects }, "rbac.authorization.k8s.io/v1"), COPY)).toMatchObject({
    metadata: { name },
    subjects: [{ namespace: "trial" }, { namespace: "monitoring" }],
  });
});

test("moves only the addresses of a custom resource, whatever its kind is called", () => {
  const custom = (host: string) =>
    object("ClusterRoleBinding", { host, subjects: [{ namespace: "prod" }] }, "example.com/v1");
  expect(moveTo("trial", custom("db.prod"), COPY)).toEqual(custom("db.trial"));
});
