import { CLAIMS } from "../../../scenarios/claims/table.js";
import { Problems } from "../../input/problems.js";
import { Loader } from "../../scenario/loader.js";
import { shippedFile, shippedNames } from "../../scenario/shipped.js";
import { ALL_CLAIMS } from "./claim-sources.js";

/** One item of `drainlab run --list --json`. */
export interface Shipped {
  /** As `drainlab run` takes it. */
  name: string;
  about: string;
  /** Null for a claim, which a user cannot copy and edit. */
  file: string | null;
}

export async function listShipped(): Promise<Shipped[]> {
  const problems = new Problems();
  const loader = new Loader(problems);
  const listed: Shipped[] = [];
  for (const name of await shippedNames()) {
    const file = shippedFile(name);
    listed.push({ name, about: (await loader.scenarios(file)).scenarios[0]?.spec.about ?? "", file });
  }
  problems.throwIfAny();
  return [
    ...listed,
    ...CLAIMS.map(({ id, statement }) => ({ name: `${ALL_CLAIMS}/${id}`, about: statement, file: null })),
  ];
}
