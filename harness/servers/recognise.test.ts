import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { SeenContainer } from "../model/seen-server.js";
import { recogniseContainer, recognisePod } from "./recognise.js";

type Signs = Partial<SeenContainer> & { headers?: string[] };

const container = (signs: Signs): SeenContainer => ({ name: "app", image: "example.com/shop:1", ...signs });
const found = ({ headers, ...signs }: Signs) => recogniseContainer(container(signs), headers);
const EXPRESS = "X-Powered-By: Express";
const GO = { programs: ["shop"], hasGoServer: true };

test.each<[string, string, Signs]>([
  ["nginx", "its image `nginx`", { image: "nginx" }],
  ["nginx", "its image `nginx:1.27`", { image: "localhost:5000/library/nginx:1.27@sha256:abc" }],
  ["apache", "its image `php:8.4-apache`", { image: "php:8.4-apache" }],
  ["php-fpm", "its image `wordpress:6-fpm-alpine`", { image: "wordpress:6-fpm-alpine" }],
  ["tomcat", "its image `tomcat:10`", { image: "tomcat:10" }],
  ["aspnet", "its image `aspnet:9.0`", { image: "mcr.microsoft.com/dotnet/aspnet:9.0" }],
  ["gunicorn", "its command `gunicorn`", { image: "nginx", command: "gunicorn" }],
  ["uvicorn", "its command `python uvicorn`", { command: "python uvicorn" }],
  ["tomcat", "its command `catalina.sh`", { command: "catalina.sh" }],
  ["puma", "its process `puma`", { image: "nginx", programs: ["tini", "puma"] }],
  ["php-fpm", "its process `php-fpm8.4`", { programs: ["php-fpm8.4"] }],
  ["next", "its process `next-server`", { programs: ["npm", "sh -c", "next-server"] }],
  ["haproxy", "its process `haproxy`", { programs: ["haproxy"], headers: ["Server: gunicorn"] }],
  ["nginx", "its header `Server: nginx/1.27`", { headers: ["Server: nginx/1.27", EXPRESS] }],
  ["apache", "its header `Server: Apache/2.4`", { headers: ["Server: Apache/2.4"] }],
  ["tomcat", "its header `Server: Apache-Coyote/1.1`", { headers: ["Server: Apache-Coyote/1.1"] }],
  ["aspnet", "its header `Server: Kestrel`", { programs: ["Shop"], headers: ["Server: Kestrel"] }],
  ["express", `its header \`${EXPRESS}\``, { command: "?", headers: [EXPRESS] }],
  ["express", `its header \`${EXPRESS}\``, { ...GO, programs: ["doppler", "node app.js"], headers: [EXPRESS] }],
  ["go", "the code of net/http's server in its program", GO],
])("%s is recognised by %s", (id, by, signs) => {
  expect(found(signs)).toMatchObject({ id, by });
});

test.each<[string, Signs]>([
  ["no sign", {}],
  ["nginx's exporter", { image: "nginx/nginx-prometheus-exporter:1.4" }],
  ["the process of that exporter", { ...GO, programs: ["nginx-prometheus-exporter"] }],
  ["a ready-made server in Go", { ...GO, programs: ["caddy"] }],
  ["a wrapper in Go around an unknown server", { ...GO, programs: ["doppler", "python3 app.py"] }],
  ["a folder of a registry that is called nginx", { image: "example.com/nginx/shop:1" }],
  ["PHP without a server", { image: "php:8.4-cli" }],
  ["another command in a server's image", { image: "nginx", command: "?" }],
  ["other processes in a server's image", { image: "nginx", programs: ["sleep"] }],
  ["BusyBox's httpd", { image: "busybox:1.37", command: "httpd", programs: ["httpd"] }],
  ["a header that only begins like Apache's", { headers: ["Server: Apache Tomcat/10.1"] }],
  ["two servers in one container", { programs: ["sh start.sh", "nginx", "php-fpm"] }],
  ["nginx under a supervisor", { programs: ["python3 supervisord", "nginx"] }],
  ["a supervisor's command", { command: "supervisord", headers: ["Server: nginx"] }],
  ["nginx under its ingress controller", { programs: ["dumb-init", "nginx-ingress-controller", "nginx"] }],
  ["gunicorn with uvicorn's workers", { programs: ["python3 gunicorn"], headers: ["Server: uvicorn"] }],
  ["an image and a header that disagree", { image: "nginx", headers: ["Server: gunicorn"] }],
  ["two Server headers that disagree", { headers: ["Server: nginx", "Server: gunicorn"] }],
  ["an unknown proxy that passes on X-Powered-By", { headers: ["Server: Caddy", EXPRESS] }],
  ["a proxy's image with the app's header", { image: "traefik:3", headers: [EXPRESS] }],
  ["a proxy's process with the app's header", { programs: ["varnishd"], headers: ["Server: Kestrel"] }],
  ["a Java gateway with the app's header", { programs: ["java gateway.jar"], headers: ["Server: Kestrel"] }],
  ["Express's header without Node", { programs: ["relay"], headers: [EXPRESS] }],
])("there is no answer for %s", (_, signs) => {
  expect(found(signs)).toBeUndefined();
});

test("the order of processes and headers does not change the answer", () => {
  const programs = ["nginx", "puma", "node app.js", "sh -c", "caddy", "shop"];
  const headers = ["Server: nginx", "Server: Kestrel", "Server: Caddy", EXPRESS];
  const signs = fc.record({
    programs: fc.option(fc.shuffledSubarray(programs), { nil: undefined }),
    headers: fc.shuffledSubarray(headers),
    hasGoServer: fc.boolean(),
  });
  const check = fc.property(signs, (it) => {
    const reversed = { ...it, programs: it.programs?.toReversed(), headers: it.headers.toReversed() };
    expect(found(reversed)?.id).toBe(found(it)?.id);
  });
  fc.assert(check, { seed: 39, numRuns: 300 });
});

describe("a pod", () => {
  const [NGINX, FPM, PUMA] = [{ image: "nginx" }, { image: "php:8-fpm" }, { command: "puma" }];

  test.each<[string, Signs[], (string | undefined)[]]>([
    ["a server behind a proxy", [NGINX, FPM], ["nginx", "php-fpm"]],
    ["an exporter in Go beside both", [NGINX, GO, FPM], ["nginx", "php-fpm"]],
    ["only a program in Go beside the proxy", [NGINX, GO], ["nginx", undefined]],
    ["two servers that may be behind the proxy", [NGINX, FPM, PUMA], ["nginx", undefined]],
    ["a server beside one that is no proxy", [PUMA, NGINX], ["puma", undefined]],
    ["a known server beside the unknown one that serves", [{}, NGINX], [undefined, undefined]],
    ["no container", [], [undefined, undefined]],
  ])("with %s", (_, all, ids) => {
    const { front, behind } =
      recognisePod({ containers: all.map(container), headers: [], sharesProcesses: false }) ?? {};
    expect([front?.id, behind?.id]).toEqual(ids);
  });

  test("does not give one container's header to another", () => {
    const containers = [container({}), container(NGINX)];
    expect(recognisePod({ containers, headers: ["Server: nginx"], sharesProcesses: false })).toBeUndefined();
  });
});
