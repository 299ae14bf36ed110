import type { TestProject } from "vitest/node";
import shareCluster from "../vitest/shared-cluster.js";

export default (project: TestProject) => (project.getProvidedContext().noCluster ? undefined : shareCluster());
