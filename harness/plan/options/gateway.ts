import type { Problems } from "../../input/problems.js";
import { TRAEFIK_SETTINGS, type GatewaySpec, type TraefikSettings, type UsersController } from "../../model/gateway.js";
import type { GATEWAY } from "../../options/groups.js";
import type { Values } from "../../options/option.js";
import { TRAEFIK_FIELDS } from "../../scenario/schema/traefik.js";
import { mismatch, show, suggest } from "../../text/wording.js";

type Given = Values<typeof GATEWAY>;

const NAME = "[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?";
const NAMES = Object.keys(TRAEFIK_SETTINGS) as (keyof TraefikSettings)[];

/** Returns undefined if no flag asks for a gateway. */
export function readGatewayFlags(given: Given, problems: Problems): Partial<GatewaySpec> | undefined {
  const controller = readController(given, problems);
  if (controller) return { controller, route: controller.gateway ? "httproute" : "ingress" };
  const { gatewayRoute: route, traefik, traefikImage } = given;
  return (route ?? traefik ?? traefikImage) ? { route, traefik: readSettings(traefik ?? [], problems) } : undefined;
}

/** A setting may be written as Traefik's own flag is, with its section and in any case. */
function readSettings(words: string[], problems: Problems): TraefikSettings {
  const settings: TraefikSettings = {};
  for (const word of words) {
    const [key = "", value = ""] = word.split(/=(.*)/s).map((part) => part.trim());
    const typed = key.replace(/^-+/, "").split(".").at(-1) ?? "";
    const name = NAMES.find((it) => it.toLowerCase() === typed.toLowerCase());
    if (!name)
      problems.about("--traefik", `${show(key)} is no setting that drainlab passes on${suggest(typed, NAMES)}`);
    else if (name in settings) problems.about("--traefik", `${name} is given twice`);
    else settings[name] = problems.parse(`--traefik ${name}`, TRAEFIK_FIELDS[name], value);
  }
  return settings;
}

function readController(given: Given, problems: Problems): UsersController | undefined {
  const [ingressClass, gateway] = [given.ingressClass?.trim(), given.gateway?.trim()];
  if (given.allowBalancer && !ingressClass) problems.about("--allow-balancer", "is for --ingress-class");
  if (!ingressClass && !gateway) {
    if (given.gatewayAddress) problems.about("--gateway-address", "is for --ingress-class and --gateway");
    return undefined;
  }
  const address = given.gatewayAddress && readAddress(given.gatewayAddress.trim(), problems);
  if (ingressClass) {
    if (!new RegExp(`^${NAME}$`).test(ingressClass))
      problems.about("--ingress-class", mismatch("the name of an IngressClass, such as nginx", ingressClass));
    return { ingressClass, address, mayCreateBalancer: given.allowBalancer };
  }
  const [, namespace = "", name = ""] = new RegExp(`^(${NAME})/(${NAME})$`).exec(gateway ?? "") ?? [];
  if (!name) problems.about("--gateway", mismatch("a Gateway as NAMESPACE/NAME, such as edge/public", gateway));
  return { gateway: { namespace, name }, address };
}

function readAddress(text: string, problems: Problems): string | undefined {
  const href = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(href) ? new URL(href) : undefined;
  if (url && url.href === `http://${url.host}/`) return `${url.hostname}:${url.port || 80}`;
  // The message does not quote the text, since it may hold a password.
  problems.about("--gateway-address", "expected a host and a port for plain HTTP, such as traefik.edge.svc:80");
  return undefined;
}
