import { expect, test } from "vitest";
import { processesIn, programsOf } from "./server.js";

const scope = (id: string): string => `0::/kubelet.slice/kubepods-pod1.slice/cri-containerd-${id}.scope`;

const LISTING = `      1 4026532001 0::/init.scope    /sbin/init
    700 4026532100 ${scope("aa01")}   /pause
    710 4026532200 ${scope("bb02")}   /bin/sh -c nginx --token Hunter2
    711 4026532200 ${scope("bb02")}   nginx: master process nginx
    712 4026532200 ${scope("bb02")}   nginx: worker process
    720 4026532100 ${scope("cc03")}   /usr/bin/python3 /usr/bin/gunicorn --env KEY=Hunter2 app:app
    730          - -                  [runc] <defunct>
Warning: something else
`;

test("a process has the name of its program and none of its arguments", () => {
  const all = processesIn(LISTING);
  expect(all.map(({ program }) => program)).toEqual(["init", "pause", "sh -c", "nginx", "nginx", "python3 gunicorn"]);
  expect(all[2]).toEqual({ pid: "710", namespace: "4026532200", cgroups: scope("bb02"), program: "sh -c" });
});

test.each([
  ["its own PID 1", "bb02", { pid1: "sh -c", programs: ["sh -c", "nginx"] }],
  ["the pod's PID 1", "cc03", { pid1: "pause", programs: ["python3 gunicorn"] }],
  ["no process", "dd04", {}],
])("a container with %s", (_, id, seen) => {
  expect(programsOf(id, processesIn(LISTING))).toEqual(seen);
});

test("only the oldest 20 programs of a container are kept", () => {
  const names = Array.from({ length: 50 }, (_, index) => `job${index}`);
  const listing = names.map((name, index) => `${index + 1} 7 ${scope("bb02")} ${name}`).join("\n");
  expect(programsOf("bb02", processesIn(listing)).programs).toEqual(names.slice(0, 20));
});
