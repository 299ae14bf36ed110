import type { Reproduction } from "../../../model/incident.js";

const WORKLOADS: Record<Reproduction["workload"], string> = {
  manifests: "your manifests",
  sample: "a sample app that behaves alike",
};

export const reproductionNote = ({ file, cause, workload }: Reproduction): string =>
  `The scenario ${file} runs ${WORKLOADS[workload]}. Its variant "broken" should fail with ${cause}, and "fixed" should pass.`;
