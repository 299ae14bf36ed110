import fc from "fast-check";
import { expect, test } from "vitest";
import { problemsOf } from "../../scenario/testing/scenario-folder.js";
import { other } from "../lint/testing/manifests.js";
import { planned, runner, setting, THEIRS, web } from "../testing/planned.js";

const FIELDS = [
  ...["env", "name", "value", "exec", "command", "host", "ip", "hostnames", "nameservers", "addresses", "ports"],
  ...["nfs", "volumes", "containers", "volumeMounts", "volumeClaimTemplates", "spec", "metadata", "annotations"],
  ...["egress", "policyTypes", "selector", "externalName", "labelSelector", "matchLabels", "matchExpressions"],
];
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1, true, "", "db.shop.svc"),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom(...FIELDS), tie("value"), { maxKeys: 6 }),
  ),
}));

test("a field of the wrong type gives a plan or a message, and never a stack trace", async () => {
  await fc.assert(
    fc.asyncProperty(value, async (any) => {
      const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: any }] } };
      const input = [
        ...web({
          pod: { hostAliases: any, dnsConfig: any, affinity },
          container: { env: any, envFrom: any, volumeMounts: any },
        }),
        runner("worker"),
        setting("ConfigMap", "c", { data: any, binaryData: any }),
        setting("Endpoints", "e", { subsets: any }),
        setting("RoleBinding", "r", { subjects: any }),
        setting("NetworkPolicy", "p", { spec: any, specs: any }),
        { ...other("Thing", {}), apiVersion: "example.com/v1", spec: any },
      ];
      // Any error but an InputError rejects.
      await expect(problemsOf(planned(input, { ...THEIRS, include: ["thing"] }))).resolves.toBeInstanceOf(Array);
    }),
    { seed: 1, numRuns: 40 },
  );
});
