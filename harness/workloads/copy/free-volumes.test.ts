import { json } from "node:stream/consumers";
import { KubeConfig } from "@kubernetes/client-node";
import { expect, test } from "vitest";
import { messageOf } from "../../basics/errors.js";
import { NEVER } from "../../basics/wait.js";
import { apiOf } from "../../kube/api.js";
import { serveApi } from "../../testing/api-server.js";
import { checkClaimsGetNewVolumes } from "./free-volumes.js";

const annotations = { "storageclass.kubernetes.io/is-default-class": "true" };
const USUAL = { metadata: { name: "usual", annotations }, provisioner: "csi.example.com" };
const MANUAL = { metadata: { name: "manual" }, provisioner: "kubernetes.io/no-provisioner" };
const volume = (name: string, storageClassName: string, claimRef?: object) => ({
  metadata: { name },
  spec: { storageClassName, claimRef },
});

test("a copy's claims are let through only where each is sure to get a new volume", async () => {
  let cluster = { classes: [] as object[], volumes: [] as object[], allowed: true };
  const { kubeconfig } = await serveApi((request, response) => {
    const items = request.url?.endsWith("/storageclasses") ? cluster.classes : cluster.volumes;
    if (request.method === "GET") return void response.end(JSON.stringify({ items }));
    void json(request).then(() => response.end(JSON.stringify({ status: { allowed: cluster.allowed } })));
  });
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  config.setCurrentContext("mock");
  function refusal(wanted: (string | null)[], given: Partial<typeof cluster>) {
    cluster = { classes: [USUAL, MANUAL], volumes: [], allowed: true, ...given };
    return checkClaimsGetNewVolumes(apiOf(config), wanted, NEVER).catch(messageOf);
  }

  expect(
    await refusal([null], { volumes: [volume("a", "usual", { name: "c" }), volume("b", "manual")] }),
  ).toBeUndefined();
  expect(await refusal([null], { volumes: [volume("a", "usual")] })).toContain("could bind persistentvolume/a");
  expect(await refusal([null], { classes: [MANUAL] })).toContain("no default storage class");
  expect(await refusal(["manual"], {})).toContain('"manual" only hands out volumes that someone made');
  expect(await refusal(["other"], {})).toContain('no storage class "other"');
  expect(await refusal([null], { allowed: false })).toMatch(/lacks these permissions[^]*list persistentvolumes/);
  expect(await refusal([], { allowed: false })).toBeUndefined();
});
