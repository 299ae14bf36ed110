import { expect, test } from "vitest";
import { NEVER, sleep } from "../../basics/wait.js";
import { createTurns, TURNS_PER_CORE } from "./turns.js";

const PATIENT = { apartMs: 0, calmMs: 60_000, podStartMs: 60_000 };
const hasCome = (turn) => Promise.race([turn.then(() => true), sleep(300).then(() => false)]);

async function allTaken(pace = PATIENT) {
  const take = createTurns(1, () => true, NEVER, pace);
  const turns = await Promise.all(Array.from({ length: TURNS_PER_CORE }, take));
  await Promise.all(turns.map((turn) => turn.begin()));
  return { first: turns[0], next: (await take()).begin() };
}

test("a trial warms up only when one of those ahead of it has begun its turn", async () => {
  const take = createTurns(1, () => true, NEVER, PATIENT);
  const [first] = await Promise.all(Array.from({ length: TURNS_PER_CORE }, take));
  const next = take();
  expect(await hasCome(next)).toBe(false);
  await first.begin();
  await next;
});

test("a trial that has warmed up starts no pod while the machine is busy", async () => {
  let isCalm = true;
  const turn = await createTurns(1, () => isCalm, NEVER, PATIENT)();
  isCalm = false;
  const begun = turn.begin();
  expect(await hasCome(begun)).toBe(false);
  isCalm = true;
  await begun;
});

test("the next turn comes when a trial's last new pod is ready", async () => {
  const { first, next } = await allTaken();
  let podsToGo = 2;
  first.endWhenStarted(() => podsToGo);
  podsToGo = 1;
  expect(await hasCome(next)).toBe(false);
  podsToGo = 0;
  await next;
});

test("a turn lasts while pods keep getting ready, however long that takes, and ends when none does", async () => {
  const { first, next } = await allTaken({ ...PATIENT, podStartMs: 0 });
  let [podsToGo, asked] = [20, 0];
  first.endWhenStarted(() => (++asked <= 10 ? --podsToGo : podsToGo));
  await next;
  expect(podsToGo).toBe(10);
});

test("a turn waits while the machine is busy, but only for a limited time", async () => {
  let isCalm = false;
  const turn = createTurns(1, () => isCalm, NEVER, PATIENT)();
  expect(await hasCome(turn)).toBe(false);
  isCalm = true;
  await turn;
  await createTurns(1, () => false, NEVER, { ...PATIENT, calmMs: 0 })();
});

test("an interruption ends the wait of every trial", async () => {
  const run = new AbortController();
  const turns = Array.from(
    { length: 2 * TURNS_PER_CORE },
    createTurns(1, () => false, run.signal, PATIENT),
  );
  run.abort();
  expect(new Set((await Promise.allSettled(turns)).map(({ status }) => status))).toEqual(new Set(["rejected"]));
});
