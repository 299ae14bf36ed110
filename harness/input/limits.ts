export interface Range {
  min: number;
  max: number;
}

/** Every limit on scenarios and on the flags that override them. docs/scenarios.md states the same numbers. */
export const LIMITS = {
  fileBytes: 1024 * 1024,
  /** Counted each time one is followed, so an alias inside an aliased value counts again. */
  aliases: 100,
  /** Counted after aliases are followed: a hundred aliases of one long list would otherwise fill the memory. */
  values: 100_000,
  nesting: 64,
  variantsInFile: 1000,
  extendsDepth: 20,
  patchesInVariant: 100,
  nameLength: 63,
  trials: 200,
  rate: { min: 1, max: 200 },
  replicas: { min: 1, max: 20 },
  repeat: { min: 1, max: 100 },
  maxErrors: { min: 0, max: 1_000_000 },
  /** The grace period, and the waits that are spent inside it. */
  shutdownSeconds: { min: 0, max: 3600 },
  lagSeconds: { min: 0, max: 120 },
  traefikCount: { min: 0, max: 100_000 },
  baselineSeconds: { min: 1, max: 300 },
  /** One worker is disrupted, and the other replicas need another. */
  workers: { min: 2, max: 6 },
  /** The nodes' logind lets an inhibitor hold a poweroff for this long. */
  nodeShutdownSeconds: { min: 0, max: 600 },
  readyTimeoutSeconds: { min: 5, max: 1800 },
  probes: { min: 1, max: 10 },
  requests: 20,
  bodyBytes: 1024 * 1024,
  /** The probe's nginx waits a little longer than these. */
  quickRequestSeconds: 5,
  slowRequestSeconds: 120,
  silenceSeconds: { min: 2, max: 120 },
  clientTimeoutSeconds: { min: 1, max: 3600 },
  descriptorSetBytes: 16 * 1024 * 1024,
  watchSeconds: { min: 1, max: 86_400 },
} as const;
