export const GET_DUMP = "kubectl get pods,nodes,events -n NAMESPACE -o yaml";

const SIGNS: [sign: RegExp, message: string][] = [
  [/^Name: +\S+\r?\n(Namespace|Roles|Priority): /m, `this is the output of kubectl describe; use: ${GET_DUMP}`],
  [/^(NAMESPACE +)?(NAME +(READY|STATUS)|LAST SEEN +TYPE) /m, `this is one of kubectl's tables; use: ${GET_DUMP}`],
];

/** Recognises what people paste in place of a dump. */
export function recogniseMistake(text: string): { index: number; message: string } | undefined {
  for (const [sign, message] of SIGNS) {
    const found = sign.exec(text);
    if (found) return { index: found.index, message };
  }
  // `>>` joins objects with no `---` between them. The second object's keys would silently replace the first's.
  let isInObject = false;
  for (const { 0: mark, index } of text.matchAll(/^(?:apiVersion:|---)/gm)) {
    if (isInObject && mark !== "---")
      return { index, message: "a second object starts here; put a line of --- before it" };
    isInObject = mark !== "---";
  }
  return undefined;
}
