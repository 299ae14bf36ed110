import { InputError } from "../basics/errors.js";
import { listShipped, type Shipped } from "../plan/sources/catalogue.js";
import { printable } from "../text/wording.js";

/** The shipped scenarios that have one of these names, or are in one of these folders. With no `groups`, all. */
export async function list(groups: string[]): Promise<Shipped[]> {
  const all = await listShipped();
  const isIn = (group: string, name: string): boolean => `${name}/`.startsWith(`${group.replace(/\/$/, "")}/`);
  const unknown = groups.filter((group) => !all.some(({ name }) => isIn(group, name)));
  if (unknown.length > 0)
    throw new InputError(unknown.map((group) => printable(`--list: no shipped scenario is called ${group}`)));
  return all.filter(({ name }) => groups.length === 0 || groups.some((group) => isIn(group, name)));
}
