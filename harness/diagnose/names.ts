/** A gateway joins a namespace, a name and a port in its own way, such as `shop-cart-80` or `outbound|80||cart.shop.svc`. */

const wordsOf = (name: string): string[] => name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** How many words of the gateway's name follow `name` in it, or undefined if it is not there. */
export function wordsAfter(name: string, gatewaysName: string): number | undefined {
  const [wanted, words] = [wordsOf(name), wordsOf(gatewaysName.replace(/@.*|\..*\.svc\b.*/, ""))];
  const at = words.findLastIndex((_, index) => wanted.every((word, offset) => words[index + offset] === word));
  return wanted.length === 0 || at < 0 ? undefined : words.length - at - wanted.length;
}

const hasWords = (name: string, gatewaysName: string): boolean =>
  `-${wordsOf(gatewaysName).join("-")}-`.includes(`-${wordsOf(name).join("-")}-`);

/** How well a gateway's name fits an object's, where 0 is not at all. A longer name fits better, and so does its namespace. */
export function fitOf({ name, namespace }: { name: string; namespace?: string }, gatewaysName: string): number {
  if (wordsAfter(name, gatewaysName) === undefined) return 0;
  return name.length + (namespace && hasWords(namespace, gatewaysName) ? 1000 : 0);
}

/** All that fit a gateway's name best. */
export function bestFits<T>(items: readonly T[], fit: (item: T) => number): T[] {
  const fits = items.map(fit);
  const best = fits.reduce((most, it) => Math.max(most, it), 0);
  return items.filter((_, index) => best > 0 && fits[index] === best);
}

/** `--service` takes the gateway's own name, NAME, or NAMESPACE/NAME. Returns how loosely a name fits, or undefined. */
export function loosenessOf(wanted: string, gatewaysName: string): number | undefined {
  if (wanted === gatewaysName) return -1;
  const [name = "", namespace] = wanted
    .replace(/^(svc|services?)\//i, "")
    .split("/")
    .reverse();
  if (namespace && !hasWords(namespace, gatewaysName)) return undefined;
  return wordsAfter(name, gatewaysName) ?? (/[.@|]/.test(name) && hasWords(name, gatewaysName) ? 0 : undefined);
}
