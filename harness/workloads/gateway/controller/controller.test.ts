import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../../basics/package-files.js";
import { NEVER } from "../../../basics/wait.js";
import { apiOf, connectApi, describeApiError } from "../../../kube/api.js";
import { checkPermissions } from "../../../kube/permissions.js";
import { requestJson } from "../../../kube/raw-api.js";
import { SAFE_ANNOTATIONS } from "../../../manifests/route/annotations.js";
import { planRoute } from "../../../manifests/route/plan-route.js";
import { hostOfRoute, routeObject } from "../../../manifests/route/route-object.js";
import { noControlPlane, useControlPlane } from "../../../testing/control-plane.js";
import { toRoute } from "../access.js";
import { DEFINITIONS } from "../traefik/gateway-api.js";
import { whyNotController } from "./check.js";

const NETWORKING = "networking.k8s.io/v1";
const GATEWAY_API = "gateway.networking.k8s.io/v1";
const TRIAL = "drainlab-abc-r1-t1";
const backend = { service: { name: "shop", port: { number: 80 } } };
const http = { paths: [{ path: "/", pathType: "Prefix", backend }] };

const classOf = (name: string, controller: string, parameters?: object) => ({
  apiVersion: NETWORKING,
  kind: "IngressClass",
  metadata: { name },
  spec: { controller, parameters },
});
const params = (name: string) => ({ apiGroup: "elbv2.k8s.aws", kind: "IngressClassParams", name });
const gatewayOf = (name: string, listener: object) => ({
  apiVersion: GATEWAY_API,
  kind: "Gateway",
  metadata: { name },
  spec: { listeners: [{ port: 80, ...listener }] },
});

test("the shipped policy passes the same annotations as a route's copy does", () => {
  const policy = readFileSync(packageFile("rbac/gateway.yaml"), "utf8");
  const patterns = [...policy.matchAll(/key\.matches\((".*")\)/g)].map(([, text]) => new RegExp(JSON.parse(text)));
  expect(patterns.slice(1)).toEqual(SAFE_ANNOTATIONS);
});

describe.skipIf(noControlPlane)("with the shipped roles", () => {
  const plane = useControlPlane();
  function api() {
    const { config } = connectApi(plane.kubeconfig);
    config.setCurrentContext("drainlab");
    return apiOf(config);
  }
  const whyNot = (controller: object) => whyNotController(api(), controller, NEVER);
  const create = (collection: string, object: object) =>
    requestJson(api(), `${collection}?dryRun=All`, {
      method: "POST",
      body: JSON.stringify(object),
      signal: NEVER,
    }).then(() => "allowed", describeApiError);
  const INGRESSES = `/apis/${NETWORKING}/namespaces/${TRIAL}/ingresses`;

  beforeAll(async () => {
    const [like] = DEFINITIONS;
    const ofParams = {
      ...like,
      metadata: { name: "ingressclassparams.elbv2.k8s.aws" },
      spec: {
        ...like.spec,
        group: "elbv2.k8s.aws",
        names: { kind: "IngressClassParams", plural: "ingressclassparams" },
        versions: [{ ...like.spec.versions[0], name: "v1beta1" }],
      },
    };
    await plane.apply([...DEFINITIONS, ofParams]);
    for (const role of ["watch", "verify", "gateway"])
      await plane.apply(readFileSync(packageFile(`rbac/${role}.yaml`), "utf8"));
    await plane.addServiceAccountContext("drainlab-system", "drainlab");
    const ofAws = { apiVersion: "elbv2.k8s.aws/v1beta1", kind: "IngressClassParams" };
    const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
    const objects = [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: TRIAL, labels } },
      classOf("nginx", "k8s.io/ingress-nginx"),
      classOf("alb", "ingress.k8s.aws/alb", params("alone")),
      classOf("grouped", "ingress.k8s.aws/alb", params("grouped")),
      classOf("unreadable", "ingress.k8s.aws/alb", params("missing")),
      classOf("unknown", "example.com/proxy"),
      classOf("azure", "azure/application-gateway"),
      classOf("tailscale", "tailscale.com/ts-ingress"),
      { ...ofAws, metadata: { name: "alone" }, spec: {} },
      { ...ofAws, metadata: { name: "grouped" }, spec: { group: { name: "production" } } },
      gatewayOf("open", { protocol: "HTTP" }),
      gatewayOf("named", { protocol: "HTTP", hostname: "*.example" }),
      gatewayOf("secure", { protocol: "HTTPS" }),
    ];
    await vi.waitFor(() => plane.apply(objects), { timeout: 30_000, interval: 200 });
    const hostless = { metadata: { name: "a" }, spec: { rules: [{ http }] } };
    await vi.waitFor(async () => expect(await create(INGRESSES, hostless)).toContain("denied"), 30_000);
  }, 120_000);

  test.each([undefined, { ingressClass: "nginx" }, { gateway: { namespace: "default", name: "open" } }])(
    "the account has what %o needs",
    async (controller) => {
      const needed = await toRoute(api(), [{ traffic: { gateway: { route: "ingress", controller } } }], NEVER);
      await expect(checkPermissions(api(), needed, NEVER)).resolves.toBeUndefined();
    },
  );

  test("a class that may create a balancer needs consent", async () => {
    expect(await whyNot({ ingressClass: "nginx" })).toBeUndefined();
    expect(await whyNot({ ingressClass: "alb" })).toContain("--allow-balancer");
    expect(await whyNot({ ingressClass: "alb", mayCreateBalancer: true })).toBeUndefined();
  });

  test.each([
    ["grouped", "a balancer that real traffic shares"],
    ["unreadable", "a balancer that real traffic shares"],
    ["azure", "a balancer that real traffic shares"],
    ["tailscale", "would publish the copy"],
    ["ngnix", 'did you mean "nginx"'],
  ])("the class %s is refused even with consent", async (ingressClass, reason) => {
    expect(await whyNot({ ingressClass, mayCreateBalancer: true })).toContain(reason);
  });

  test.each([
    ["named", "no listener for plain HTTP"],
    ["secure", "no listener for plain HTTP"],
    ["missing", "no such Gateway"],
  ])("the Gateway %s is refused", async (name, reason) => {
    expect(await whyNot({ gateway: { namespace: "default", name } })).toContain(reason);
  });

  test.each([
    [{ ingressClassName: "nginx", rules: [{ http }] }, true],
    [{ defaultBackend: backend }, true],
    [{ ingressClassName: "nginx", rules: [{ host: "shop.example", http }] }, false],
    [{ ingressClassName: "alb", rules: [{ http }] }, false],
  ])("another's Ingress %j could take the trial's requests: %s", async (spec, isRefused) => {
    const path = `/apis/${NETWORKING}/namespaces/default/ingresses`;
    await plane.call("POST", path, { metadata: { name: "shop" }, spec });
    onTestFinished(() => plane.call("DELETE", `${path}/shop`));
    const reason = await whyNot({ ingressClass: "nginx" });
    expect(reason?.includes("ingress/shop in default takes requests for any host") ?? false).toBe(isRefused);
  });

  test("consent to a balancer does not waive that check, unless each Ingress has its own", async () => {
    const path = `/apis/${NETWORKING}/namespaces/default/ingresses`;
    await plane.call("POST", path, { metadata: { name: "shop" }, spec: { rules: [{ http }] } });
    onTestFinished(() => plane.call("DELETE", `${path}/shop`));
    expect(await whyNot({ ingressClass: "unknown", mayCreateBalancer: true })).toContain("takes requests for any host");
    expect(await whyNot({ ingressClass: "alb", mayCreateBalancer: true })).toBeUndefined();
  });

  test("so could another's HTTPRoute with no host name", async () => {
    const gateway = { namespace: "default", name: "open" };
    expect(await whyNot({ gateway })).toBeUndefined();
    await plane.apply([{ apiVersion: GATEWAY_API, kind: "HTTPRoute", metadata: { name: "shop" }, spec: {} }]);
    const parents = [{ parentRef: { name: "open" }, conditions: [{ type: "Accepted", status: "True" }] }];
    await plane.call("PATCH", `/apis/${GATEWAY_API}/namespaces/default/httproutes/shop/status`, {
      status: { parents },
    });
    expect(await whyNot({ gateway })).toContain("httproute/shop in default takes requests for any host");
  });

  test("the account can create a trial's routes, and none that takes other traffic", async () => {
    const made = (kind, parent, host = hostOfRoute(TRIAL)) =>
      routeObject(planRoute(kind, [], { service: "app", port: 80 }, ["/"]), host, parent);
    const [toClass, toGateway] = [{ ingressClass: "nginx", hasObject: true }, { gateway: { name: "open" } }];
    const ROUTES = `/apis/${GATEWAY_API}/namespaces/${TRIAL}/httproutes`;
    const own = made("ingress", toClass);
    expect(await create(INGRESSES, own)).toBe("allowed");
    expect(await create(ROUTES, made("httproute", toGateway))).toBe("allowed");

    const annotations = { "nginx.ingress.kubernetes.io/server-alias": "shop.example" };
    expect(await create(INGRESSES, made("ingress", toClass, "shop.example"))).toContain("only the host");
    expect(await create(ROUTES, made("httproute", toGateway, "shop.example"))).toContain("only the host");
    expect(await create(INGRESSES, { ...own, spec: { ...own.spec, defaultBackend: backend } })).toContain(
      "default backend",
    );
    expect(await create(INGRESSES, { ...own, metadata: { name: "a", annotations } })).toContain("only annotations");
  });

  test("the account can bind only Traefik's role, and only in its own namespaces", async () => {
    const bind = (name: string, namespace = TRIAL) =>
      create(`/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings`, {
        metadata: { name: "a" },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
        subjects: [{ kind: "ServiceAccount", name: "traefik", namespace: TRIAL }],
      });
    expect(await bind("drainlab-traefik")).toBe("allowed");
    expect(await bind("drainlab-verify")).toContain("may bind only");
    expect(await bind("drainlab-traefik", "default")).toContain("denied");
  });
});
