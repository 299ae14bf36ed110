import { expect, test } from "vitest";
import { whyKindDoesNotFit } from "./kind-fits.js";

const problem = (kind: string, containerd: string) =>
  whyKindDoesNotFit(
    `kind v${kind} go1.25.5 linux/amd64`,
    `containerd github.com/containerd/containerd/v2 ${containerd} 1c4457e`,
    "1.34.8",
  );

test.each([
  ["0.31.0", "v2.2.0"],
  ["0.31.0", "1.7.24~ds1"],
  ["0.32.0", "v2.3.1"],
  ["0.100.0", "v2.10.0"],
  ["0.33.0", "v2.1.1"],
])("kind %s fits containerd %s", (kind, containerd) => expect(problem(kind, containerd)).toBeUndefined());

test.each(["v2.3.0", "v2.10.0"])("kind 0.31 does not fit containerd %s, and both ways out are named", (containerd) => {
  expect(problem("0.31.0", containerd)).toMatch(/1\.34\.8 has containerd 2\.\d+\.0.*kind 0\.32\.0 or later.*1\.34\.3/);
});
