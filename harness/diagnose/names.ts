/** A gateway joins a namespace, a name and a port in its own way, such as `shop-cart-80` or `outbound|80||cart.shop.svc`. */
import { groupBy } from "../basics/tally.js";

export interface Named {
  name: string;
  namespace?: string | null;
}

/** An ALB's target group has only this much of a namespace, without its dashes. */
const ALB_CHARACTERS = 8;

const wordsOf = (name: string): string[] => name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
const ownWordsOf = (gatewaysName: string): string[] => wordsOf(gatewaysName.replace(/@.*|\..*\.svc\b.*/, ""));

/** How many words of the gateway's name come before `name` in it, and after. It is undefined if `name` is not there. */
function placeOf(name: string, gatewaysName: string): { before: number; after: number } | undefined {
  const [wanted, words] = [wordsOf(name), ownWordsOf(gatewaysName)];
  const at = words.findLastIndex((_, index) => wanted.every((word, offset) => words[index + offset] === word));
  return wanted.length === 0 || at < 0 ? undefined : { before: at, after: words.length - at - wanted.length };
}

const hasWords = (name: string, gatewaysName: string): boolean =>
  `-${wordsOf(gatewaysName).join("-")}-`.includes(`-${wordsOf(name).join("-")}-`);

/** The namespace stands right before the name or after it, so `shop-staging-cart` is not in `shop`. */
export function isInNamespace(name: string, namespace: string, gatewaysName: string): boolean {
  const isAlbs = gatewaysName.startsWith(`k8s-${wordsOf(namespace).join("").slice(0, ALB_CHARACTERS)}-`);
  return isAlbs || hasWords(`${namespace} ${name}`, gatewaysName) || hasWords(`${name} ${namespace}`, gatewaysName);
}

/** How well a gateway's name fits an object's, where 0 is not at all. A longer name fits better, and so does its namespace. */
function fitOf({ name, namespace }: Named, gatewaysName: string): number {
  const place = placeOf(name, gatewaysName);
  if (!place) return 0;
  if (namespace && isInNamespace(name, namespace, gatewaysName)) return name.length + namespace.length + 1000;
  // A name that begins with the service's is a host's, and says nothing of a namespace.
  return namespace && place.before > 0 ? 0 : name.length;
}

/** Returns a function that finds the items whose names fit a gateway's name best. */
export function finderOf<T>(items: readonly T[], namesOf: (item: T) => Named[]): (gatewaysName: string) => T[] {
  const entries = items.flatMap((item) => namesOf(item).map((named) => ({ item, named })));
  const byLastWord = groupBy(entries, ({ named }) => wordsOf(named.name).at(-1));
  return (gatewaysName) => {
    const near = [...new Set(ownWordsOf(gatewaysName))].flatMap((word) => byLastWord.get(word) ?? []);
    const fits = near.map(({ named }) => fitOf(named, gatewaysName));
    const best = fits.reduce((most, fit) => Math.max(most, fit), 0);
    return [...new Set(near.filter((_, index) => best > 0 && fits[index] === best).map(({ item }) => item))];
  };
}

/** `--service` takes the gateway's own name, NAME, or NAMESPACE/NAME. Returns how loosely a name fits, or undefined. */
export function loosenessOf(wanted: string, gatewaysName: string): number | undefined {
  if (wanted === gatewaysName) return -1;
  const [name = "", namespace] = wanted
    .replace(/^(svc|services?)\//i, "")
    .split("/")
    .reverse();
  if (namespace && !isInNamespace(name, namespace, gatewaysName)) return undefined;
  return placeOf(name, gatewaysName)?.after ?? (/[.@|]/.test(name) && hasWords(name, gatewaysName) ? 0 : undefined);
}
