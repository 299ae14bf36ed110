import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { routeObject } from "../manifests/route/route-object.js";
import { web } from "../manifests/testing/planned.js";
import { nameOfStream } from "../model/streams.js";
import { folderWith } from "../scenario/testing/scenario-folder.js";
import { planVerify } from "./own-service/verify.js";
import { planRun } from "./plan.js";

const HOST = "trial.drainlab.test";
const backend = (name = "web") => ({ service: { name, port: { number: 80 } } });
const path = (path: string, to = "web", pathType = "Prefix") => ({ path, pathType, backend: backend(to) });

const ingress = (spec: object, annotations = {}) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: { name: "shop", annotations, labels: { shard: "public" } },
  spec,
});

const httpRoute = (rules: object[]) => ({
  apiVersion: "gateway.networking.k8s.io/v1",
  kind: "HTTPRoute",
  metadata: { name: "shop" },
  spec: { parentRefs: [{ name: "production" }], hostnames: ["shop.example"], rules },
});

async function planned(routes: object[], flags: object = { vias: ["gateway"] }) {
  const folder = folderWith({ "in.yaml": [...web(), ...routes].map((it) => JSON.stringify(it)).join("\n---\n") });
  const plan = await planVerify({ manifests: [join(folder, "in.yaml")], disruptions: ["rollout"], ...flags });
  const [[trial], [{ route }]] = [plan.trials, plan.inputs.ofTrials.values()];
  const parent =
    route.kind === "Ingress" ? { ingressClass: "nginx", hasObject: true } : { gateway: { namespace: "e", name: "g" } };
  const object = routeObject(route, HOST, parent);
  return { plan, trial, object, text: JSON.stringify(object), notes: trial.workload.notes.join("\n") };
}

describe("the copy of a route", () => {
  test("has no hostless rule, default backend, TLS, or annotation that acts outside it", async () => {
    const annotations = {
      "external-dns.alpha.kubernetes.io/hostname": "shop.example",
      "external-dns.kubernetes.io/target": "lb.example",
      "external-dns.alpha.kubernetes.io/controller": "dns-controller",
      "cert-manager.io/cluster-issuer": "letsencrypt",
      "kubernetes.io/tls-acme": "true",
      "kubernetes.io/ingress.class": "public",
      "alb.ingress.kubernetes.io/group.name": "production",
      "alb.ingress.kubernetes.io/load-balancer-attributes": "deletion_protection.enabled=true",
      "nginx.ingress.kubernetes.io/server-alias": "shop.example",
      "nginx.ingress.kubernetes.io/mirror-target": "http://audit.example",
      "nginx.ingress.kubernetes.io/proxy-read-timeout": 90,
    };
    const spec = {
      ingressClassName: "public",
      defaultBackend: backend(),
      tls: [{ hosts: ["shop.example"], secretName: "tls" }],
      rules: [{ http: { paths: [path("/")] } }, { host: "shop.example", http: { paths: [path("/admin", "admin")] } }],
    };
    const { object, notes } = await planned([ingress(spec, annotations)]);
    expect(object).toEqual({
      apiVersion: "networking.k8s.io/v1",
      kind: "Ingress",
      metadata: {
        name: "drainlab",
        annotations: {
          "nginx.ingress.kubernetes.io/proxy-read-timeout": "90",
          "external-dns.alpha.kubernetes.io/controller": "drainlab",
          "external-dns.kubernetes.io/controller": "drainlab",
        },
      },
      spec: { ingressClassName: "nginx", rules: [{ host: HOST, http: { paths: [path("/")] } }] },
    });
    expect(notes).toMatch(/a copy of ingress\/shop.*leaves out TLS; the default backend;.*cert-manager\.io/);
  });

  test("of an HTTPRoute keeps its timeouts and headers, and leads only to the copy", async () => {
    const header = { type: "RequestHeaderModifier", requestHeaderModifier: { set: [{ name: "a", value: "b" }] } };
    const rule = {
      timeouts: { request: "9s" },
      filters: [header, { type: "RequestMirror", requestMirror: { backendRef: { name: "audit", port: 80 } } }],
      backendRefs: [
        { name: "web", port: 80, namespace: "production", weight: 90 },
        { name: "canary", port: 80 },
      ],
    };
    const { trial, object, text } = await planned([httpRoute([rule])]);
    expect(trial.traffic.gateway.route).toBe("httproute");
    expect(object.spec).toMatchObject({
      hostnames: [HOST],
      rules: [{ timeouts: { request: "9s" }, filters: [header] }],
    });
    expect(text).not.toMatch(/production|canary|audit|shop\.example/);
  });

  test("retries only through the user's own controller", async () => {
    const routes = [
      ingress({ defaultBackend: backend() }, { "nginx.ingress.kubernetes.io/proxy-next-upstream": "error" }),
    ];
    expect((await planned(routes, { ingressClass: "nginx" })).text).toContain("next-upstream");
    expect((await planned(routes, { gatewayRoute: "ingress-nginx" })).text).not.toContain("next-upstream");
  });

  test("has the user's paths where they cover the requests, and every path where they do not", async () => {
    const routes = [ingress({ rules: [{ host: "a", http: { paths: [path("/api"), path("/v(1|2)")] } }] })];
    const pathsFor = async (path: string) =>
      (await planned(routes, { vias: ["gateway"], path })).object.spec.rules[0].http.paths.map((it) => it.path);
    expect(await pathsFor("/api/orders?page=2")).toEqual(["/api"]);
    expect(await pathsFor("/apiary")).toEqual(["/api", "/"]);
  });

  test("is made where the input has none, or excludes its own", async () => {
    expect((await planned([])).notes).toContain("by an Ingress, which drainlab makes");
    const routes = [ingress({ defaultBackend: backend() })];
    expect((await planned(routes, { vias: ["gateway"], exclude: ["ingress"] })).notes).toContain("drainlab makes");
  });

  test("has one host and one backend, whatever the original has", async () => {
    const paths = fc.array(
      fc.record({
        path: fc.constantFrom("/", "/a", "/a/.*", null),
        pathType: fc.constantFrom("Prefix", "Exact", "ImplementationSpecific"),
        backend: fc.constantFrom(backend(), backend("other"), null),
      }),
    );
    const rule = fc.record({ host: fc.constantFrom(null, "*.example", "a.example"), http: fc.record({ paths }) });
    await fc.assert(
      fc.asyncProperty(fc.array(rule, { maxLength: 3 }), async (rules) => {
        const { spec } = (await planned([ingress({ rules, defaultBackend: backend() })])).object;
        expect(spec.rules.map(({ host }) => host)).toEqual([HOST]);
        expect(spec.rules[0].http.paths.map((it) => it.path)).toContain("/");
        expect(JSON.stringify(spec)).not.toMatch(/other|example|\*|defaultBackend/);
      }),
      { seed: 35, numRuns: 40 },
    );
  });
});

describe("the streams", () => {
  const streamsOf = async (flags: object) =>
    (await planRun(["quick"], flags)).trials[0].traffic.streams.map(nameOfStream);

  test("go through no gateway unasked", async () => {
    expect(await streamsOf({ connections: ["fresh"] })).not.toContain("gateway fresh");
  });

  test("the user's controller gets no drain by default, since that could not pass", async () => {
    const disruptionsWith = async (flags) =>
      (await planned([], { disruptions: [], ...flags })).plan.trials.map(({ disruption }) => disruption);
    expect(await disruptionsWith({ vias: ["gateway"] })).toEqual(["rollout", "drain"]);
    expect(await disruptionsWith({ ingressClass: "nginx" })).toEqual(["rollout"]);
  });

  test.each([{ gatewayRoute: "httproute" }, { ingressClass: "nginx" }, { disruptions: ["gateway-restart"] }])(
    "gain the gateway's with %o",
    async (flags) => {
      expect(await streamsOf(flags)).toEqual([...(await streamsOf({})), "gateway fresh", "gateway keep-alive"]);
    },
  );

  test("of a copy name each pod, where the user's controller does not", async () => {
    const { trial } = await planned([], { vias: ["gateway"], connections: ["fresh"], ingressClass: "nginx" });
    expect(trial.traffic.streams.map(nameOfStream)).toEqual(["ingress fresh", "gateway fresh", "pod fresh"]);
  });
});

test("a flag's setting of Traefik wins over the file's, in any spelling", async () => {
  const traefik = ["--entrypoints.web.transport.lifecycle.gracetimeout=1m", "providersThrottleDuration = 6"];
  const { trials } = await planRun(["gateway-restart"], { traefik, variants: ["fixed"] });
  expect(trials[0].traffic.gateway.traefik).toMatchObject({
    graceTimeOut: 60,
    providersThrottleDuration: 6,
    keepAliveMaxTime: 3,
  });
});

test.each([
  [{ traefik: ["providerThrottleDuration=6s"] }, 'did you mean "providersThrottleDuration"'],
  [{ traefik: ["accesslog=false"] }, "is no setting that drainlab passes on"],
  [{ traefik: ["graceTimeOut=soon"] }, "--traefik graceTimeOut: expected seconds"],
  [{ traefik: ["graceTimeOut"] }, "--traefik graceTimeOut: expected seconds"],
  [{ gateway: "public" }, "NAMESPACE/NAME"],
  [{ ingressClass: "a/../b" }, "the name of an IngressClass"],
  [{ ingressClass: "nginx", gatewayAddress: "https://edge.example" }, "plain HTTP"],
  [{ gatewayAddress: "edge:80" }, "is for --ingress-class and --gateway"],
  [{ allowBalancer: true }, "is for --ingress-class"],
  [{ ingressClass: "nginx", disruptions: ["gateway-restart"] }, "restarts only a gateway that it has started"],
  [{ gatewayRoute: "httproute", context: "staging" }, "reads only a plain Ingress there"],
  [{ vias: ["gateway"], routeLag: "3s" }, "delays only the ingress path"],
])("%o is refused", async (flags, message) => {
  await expect(planRun(["quick"], flags)).rejects.toThrow(message);
});
