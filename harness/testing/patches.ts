/** Patches of a workload, for a variant's `patches`. */

export const podPatch = (spec: object) => ({ spec: { template: { spec } } });

/** Of the sample app's container. */
export const containerPatch = (fields: object) => podPatch({ containers: [{ name: "app", ...fields }] });
