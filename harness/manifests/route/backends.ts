import { mapsIn, valueAt } from "../../model/kubernetes/objects.js";

/** The port of a Service that a route leads to. */
export interface Backend {
  service: string;
  port: number;
  name?: string | undefined;
}

export const isRoute = (kind: string): boolean => kind === "Ingress" || kind === "HTTPRoute";

/** Whether any backend in this part of an Ingress or an HTTPRoute is that one. */
export function leadsTo({ service, port, name }: Backend, part: unknown): boolean {
  return [...mapsIn(part)].some(
    ([map]) =>
      map.name === service &&
      (map.port === port || valueAt(map.port, "number") === port || (name && valueAt(map.port, "name") === name)),
  );
}
