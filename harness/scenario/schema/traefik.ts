import { map, number, seconds, type Field } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { TRAEFIK_SETTINGS, type TraefikSettings } from "../../model/gateway.js";

export const TRAEFIK_FIELDS = Object.fromEntries(
  Object.entries(TRAEFIK_SETTINGS).map(([name, [section, type]]) => {
    const field = type === "count" ? number(LIMITS.traefikCount, "whole") : seconds(LIMITS.lagSeconds, "fractional");
    return [name, field.describe(`Traefik's ${section}.${name}.`)];
  }),
) as Record<keyof TraefikSettings, Field<number>>;

export const traefikSchema = map(TRAEFIK_FIELDS, "a map such as { providersThrottleDuration: 6s }").partial();
