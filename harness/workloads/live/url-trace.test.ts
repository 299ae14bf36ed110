import { expect, onTestFinished, test, vi } from "vitest";
import { NEVER } from "../../basics/wait.js";
import { connectUsersCluster } from "../../cluster/users-cluster.js";
import { Problems } from "../../input/problems.js";
import { readWatch } from "../../plan/options/watch.js";
import { serveApi } from "../../testing/api-server.js";
import { decidingRules, rulesOfIngress } from "./url-rules.js";
import { planWatch } from "./watch-plan.js";

const balancer = (ip: string) => ({ loadBalancer: { ingress: [{ ip }] } });
const to = (name: string, path = "/", pathType = "Prefix") => ({ path, pathType, backend: { service: { name } } });
const ingress = (paths: object[], { host = "localhost", ip = "127.0.0.1", namespace = "shop" } = {}) => ({
  metadata: { name: "edge", namespace },
  status: balancer(ip),
  spec: { rules: [{ host, http: { paths } }] },
});
const route = (rule: object, status = "True") => ({
  metadata: { name: "edge", namespace: "shop" },
  spec: { hostnames: ["localhost"], rules: [{ backendRefs: [{ name: "checkout" }], ...rule }] },
  status: { parents: [{ parentRef: { name: "main" }, conditions: [{ type: "Accepted", status }] }] },
});
const SERVICE = {
  metadata: { name: "checkout", namespace: "shop" },
  spec: { selector: { app: "checkout" }, clusterIP: "10.96.0.7", ports: [{ port: 80 }] },
};
const POD = { spec: { containers: [{ name: "app" }] }, status: { conditions: [{ type: "Ready", status: "True" }] } };

test("watch says what leads from --url to the Service, or why nothing is known to", async () => {
  let objects;
  const { folder, kubeconfig } = await serveApi((request, response) => {
    const body = {
      "/version": {},
      "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews": { status: { allowed: true } },
      "/api/v1/namespaces/shop/services/checkout": { ...SERVICE, status: objects?.status },
      "/api/v1/namespaces/shop/pods": { items: [POD] },
      "/apis/networking.k8s.io/v1/ingresses": objects?.ingresses && { items: objects.ingresses },
      "/apis/networking.k8s.io/v1/namespaces/shop/ingresses": objects?.own && { items: objects.own },
      "/apis/gateway.networking.k8s.io/v1/httproutes": objects?.routes && { items: objects.routes },
      "/apis/gateway.networking.k8s.io/v1/namespaces/shop/gateways/main": {
        spec: { listeners: [{ port: 80 }] },
        status: { addresses: [{ value: "127.0.0.1" }] },
      },
    }[request.url.split("?")[0]];
    const status = body ? 200 : (objects?.otherwise ?? 404);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  vi.stubEnv("KUBECONFIG", kubeconfig);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cluster = await connectUsersCluster({ context: "mock" }, folder);

  async function trace(given: object, url = "http://localhost/cart") {
    objects = given;
    const options = await readWatch("checkout", { url }, new Problems());
    const { workload } = (await planWatch(cluster, options, { start: async () => 0 }, NEVER)).trials[0];
    return workload.urlLeadsThrough ?? workload.notes.find((note) => note.startsWith("Warning: nothing shows"));
  }

  const ours = ingress([to("checkout")]);
  expect(await trace({ ingresses: [ours] })).toBe("ingress/edge");
  expect(await trace({ own: [ours], otherwise: 403 })).toBe("ingress/edge");
  expect(await trace({ routes: [route({})] })).toBe("httproute/edge");
  expect(await trace({ status: balancer("127.0.0.1") })).toBe("the load balancer of service/checkout");

  expect(await trace({})).toContain("no Ingress or HTTPRoute sends its host and path there");
  expect(await trace({ otherwise: 403 })).toContain("you may not read ingresses or httproutes");
  expect(await trace({ ingresses: [ours] }, "http://localhost:8080/")).toContain("localhost:8080 is not where");
  const inAnotherCluster = ingress([to("checkout")], { ip: "192.0.2.1" });
  expect(await trace({ ingresses: [inAnotherCluster] })).toContain("listens, which is at 192.0.2.1");
  const longer = ingress([to("checkout", "/cart")], { namespace: "staging" });
  expect(await trace({ ingresses: [ours, longer] })).toContain("sends it to staging/checkout");
  const unproven = [route({}, "False"), route({ matches: [{ headers: [{ name: "canary" }] }] })];
  expect(await trace({ routes: unproven })).toContain("no Ingress or HTTPRoute");
  const unweighted = route({ backendRefs: [{ name: "checkout", weight: 0 }, { name: "next" }] });
  expect(await trace({ routes: [unweighted] })).toContain("sends it to shop/next");
});

test.each([
  ["shop.example/", "front"],
  ["shop.example/cart/1", "cart"],
  ["shop.example/cartoons", "front"],
  ["shop.example/cart", "exact"],
  ["shop.example/api/orders", "api"],
  ["mail.example/cart", "any"],
  ["elsewhere.test/cart", "default"],
])("%s goes to %s", (url, service) => {
  const paths = [to("front"), to("cart", "/cart/"), to("exact", "/cart", "Exact"), to("api", "/api/*")];
  const rules = [
    ingress(paths, { host: "shop.example" }),
    ingress([to("any", "/cart")], { host: "*.example" }),
    { metadata: { namespace: "shop" }, spec: { defaultBackend: to("default").backend } },
  ].flatMap(rulesOfIngress as never);
  expect(decidingRules(rules as never, new URL(`https://${url}`))).toMatchObject([{ services: [`shop/${service}`] }]);
});
