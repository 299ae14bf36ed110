import { z } from "zod";
import { expecting } from "./fields.js";
import { LIMITS } from "./limits.js";
import type { Place } from "./place.js";
import type { Problems } from "./problems.js";
import { readText } from "./read-text.js";
import { validate } from "./validate.js";
import { parseYaml } from "./yaml-documents.js";
import { asKubectl } from "./yaml-scalars.js";

const setByDrainlab = (instead: string): z.ZodOptional<z.ZodNever> => z.never({ error: instead }).optional();

const node = z.looseObject(
  {
    role: z.enum(["control-plane", "worker"], expecting("control-plane or worker")).default("control-plane"),
    image: setByDrainlab("drainlab builds the node image; choose its version with cluster.kubernetes"),
  },
  expecting("a node such as { role: worker }"),
);

const { min, max } = LIMITS.workers;

// Only what drainlab depends on. kind checks the rest.
const kindConfigSchema = z.looseObject(
  {
    kind: z.literal("Cluster", expecting("kind: Cluster")),
    apiVersion: z.literal("kind.x-k8s.io/v1alpha4", expecting("kind.x-k8s.io/v1alpha4")),
    nodes: z
      .array(node, expecting("a list of nodes"))
      .refine((nodes) => {
        const workers = nodes.filter(({ role }) => role === "worker").length;
        return nodes.length === workers + 1 && workers >= min && workers <= max;
      }, `needs one control plane and ${min} to ${max} workers`)
      .optional(),
    networking: z
      .looseObject(
        {
          ipFamily: z.literal("ipv4", expecting("ipv4, which is all that the probe speaks")).optional(),
          apiServerAddress: z
            .literal("127.0.0.1", expecting("127.0.0.1, which keeps the cluster to this machine"))
            .optional(),
          apiServerPort: setByDrainlab("drainlab picks a free port; leave this out"),
        },
        expecting("a map"),
      )
      .optional(),
    kubeadmConfigPatches: z.array(z.string(expecting("a patch as text")), expecting("a list of patches")).optional(),
  },
  expecting("a kind configuration"),
);

/** `blame` reports a problem at the key or flag that named the file. */
export async function readKindConfig(
  file: string,
  blame: (message: string) => void,
  problems: Problems,
): Promise<{ value: Record<string, unknown>; place: Place } | undefined> {
  const read = await readText(file);
  if (!("text" in read)) return void blame(`cannot read ${file}: ${read.failure}`);
  const { documents, complete } = parseYaml(file, read.text, () => asKubectl, problems);
  const [document] = documents;
  if (!complete) return undefined;
  if (!document || documents.length > 1)
    return void problems.about(file, `expected one kind configuration, got ${documents.length}`);
  validate(kindConfigSchema, document.value, document.place, problems);
  const isValid = kindConfigSchema.safeParse(document.value).success;
  return isValid ? { value: document.value as Record<string, unknown>, place: document.place } : undefined;
}
