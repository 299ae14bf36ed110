import { expect, test } from "vitest";
import { parseAllDocuments, stringify } from "yaml";
import { guestWithCluster } from "../machine/snapshots.js";
import { guestFor } from "../testing/part.js";

const PRIVATE = "registry.test:5001/team/migrate";
const ONE_ROLLOUT = "--disruption rollout --repeat 1";

// It runs for as long as the guest does, and writes a line for each call.
const OUTSIDE = `node -e 'require("http").createServer((_, r) => r.end(console.log("call"))).listen(8099)' >calls 2>&1 &`;

test("verify tests a loaded image and private ones, and its copy reaches nothing outside", async () => {
  const { user, root, drainlab, runToGreen, buildShop } = await guestFor("verify", await guestWithCluster());
  const [deployment, service] = parseAllDocuments(await buildShop()).map((document) => document.toJS());
  const build = (tag: string, label: string) => `
    printf 'FROM scratch\\nCOPY catatonit /\\nLABEL is=${label}\\nENTRYPOINT ["/catatonit", "--version"]' |
      docker build --quiet --tag ${tag} --file - tiny >/dev/null`;
  const login =
    "echo only-in-the-guest | docker login --username team --password-stdin registry.test:5001 >/dev/null 2>&1";
  const pinned = await user.run(`
    mkdir tiny && cp /usr/bin/catatonit tiny && ${login}
    ${build(`${PRIVATE}:1`, "pushed")}
    docker push --quiet ${PRIVATE}:1 >/dev/null
    docker inspect --format '{{index .RepoDigests 0}}' ${PRIVATE}:1
    docker rmi ${PRIVATE}:1 >/dev/null && docker logout registry.test:5001 >/dev/null
    ${build(`${PRIVATE}:1`, "local")}
    ${OUTSIDE}`);
  deployment.spec.template.spec.initContainers = [
    { name: "by-tag", image: `${PRIVATE}:1` },
    { name: "by-digest", image: pinned },
  ];
  await user.write("shop.yaml", [deployment, service].map((object) => stringify(object)).join("---\n"));

  const loggedOut = await drainlab(`verify -f shop.yaml --load shop:dev ${ONE_ROLLOUT} --out refused`);
  expect(loggedOut.stderr).toMatch(
    /could not pull registry\.test:5001\/team\/migrate:1: the registry refuses it.*docker login/,
  );
  expect(loggedOut.exitCode).toBe(4);

  await user.run(login);
  const { result, stderr } = await runToGreen(`verify -f shop.yaml --load shop:dev ${ONE_ROLLOUT}`);
  expect(result.trials.map(({ verdict }) => verdict)).toEqual(["pass"]);
  expect(stderr).toContain("10.0.2.15:8099");
  expect(await user.run("cat calls")).toBe("");
  // The registry's image was tested, and the user's own build still has its tag.
  const labelsOf = (images: string) => user.run(`docker inspect --format '{{.Config.Labels.is}}' ${images}`);
  expect(await labelsOf("$(docker images --quiet localhost/drainlab/pulled)")).toMatch(/^(pushed\n?)+$/);
  expect(await labelsOf(`${PRIVATE}:1`)).toBe("local");

  // Any other pod does reach that server.
  await user.run(`
    npx drainlab cluster exec -- kubectl run free --image shop:dev
    timeout 60 sh -c 'until grep -q call calls; do sleep 1; done'`);

  await root.run("systemctl stop registry@private");
  await user.run(`sed -i s/migrate:1/migrate:2/ shop.yaml`);
  const stopped = await drainlab(`verify -f shop.yaml ${ONE_ROLLOUT} --out stopped`);
  expect(stopped.stderr).toMatch(/could not pull .*migrate:2: the registry cannot be reached/);
  expect(stopped.exitCode).toBe(4);
  expect(await user.run("npx drainlab cluster exec -- kubectl get namespaces")).not.toContain("drainlab");
});
