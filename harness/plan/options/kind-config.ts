import { z } from "zod";
import { isPlainObject } from "../../basics/plain-object.js";
import { expecting } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import type { Blame, Problems } from "../../input/problems.js";
import { labelOf, readText } from "../../input/read-text.js";
import { validate } from "../../input/validate.js";
import { parseYaml } from "../../input/yaml/documents.js";
import { asKubectl, asTyped, type ScalarReader } from "../../input/yaml/scalars.js";
import type { Path, Place } from "../../model/place.js";

const setByDrainlab = (instead: string): z.ZodOptional<z.ZodNever> => z.never({ error: instead }).optional();

const patches = z.array(z.string(expecting('a patch as text, after "- |"')), expecting("a list of patches")).nullish();
const anyList = z.array(z.unknown(), expecting("a list")).nullish();

const node = z.looseObject(
  {
    role: z.enum(["control-plane", "worker"], expecting("control-plane or worker")).default("control-plane"),
    image: setByDrainlab("drainlab builds the node image; choose its version with cluster.kubernetes"),
    extraMounts: anyList,
    kubeadmConfigPatches: patches,
    kubeadmConfigPatchesJSON6902: anyList,
  },
  expecting("a node such as { role: worker }"),
);

const { min, max } = LIMITS.workers;

// This checks only what drainlab depends on. kind checks the rest.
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
          disableDefaultCNI: z.boolean(expecting("true or false, with no quotes")).optional(),
        },
        expecting("a map"),
      )
      .optional(),
    kubeadmConfigPatches: patches,
    kubeadmConfigPatchesJSON6902: anyList,
  },
  expecting("a kind configuration"),
);

/** kind takes a label's value as it was typed. */
const kindScalars = (path: Path): ScalarReader => (path[2] === "labels" ? asTyped : asKubectl);

/** To kind, a key whose entries are all commented out is not there. */
function withoutEmptyKeys(value: unknown): unknown {
  return isPlainObject(value) ? Object.fromEntries(Object.entries(value).filter(([, entry]) => entry !== null)) : value;
}

/** `blame` reports a problem at the key or flag that named the file. */
export async function readKindConfig(
  file: string,
  blame: Blame,
  problems: Problems,
): Promise<{ value: Record<string, unknown>; place: Place } | undefined> {
  const read = await readText(file);
  if (!("text" in read)) return void blame(`cannot read ${file}: ${read.failure}`);
  const { documents, complete } = parseYaml(labelOf(file), read.text, kindScalars, problems);
  const [document] = documents;
  if (!complete) return undefined;
  if (!document || documents.length > 1)
    return void problems.about(labelOf(file), `expected one kind configuration, got ${documents.length}`);
  const value = withoutEmptyKeys(document.value);
  validate(kindConfigSchema, value, document.place, problems);
  return isPlainObject(value) ? { value, place: document.place } : undefined;
}
