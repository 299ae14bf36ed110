import { expect, test } from "vitest";
import { finderOf, loosenessOf } from "./names.js";

test.each([
  "shop-cart-80",
  "shop-cart-http@kubernetes",
  "outbound|80||cart.shop.svc.cluster.local",
  "k8s-shop-cart-0a1b2c3d4e",
  "httproute/shop/cart/rule/0",
])("%s is the service cart of the namespace shop", (name) => {
  for (const wanted of [name, "cart", "Cart", "shop/cart", "svc/cart"])
    expect(loosenessOf(wanted, name), wanted).toBeDefined();
  for (const wanted of ["car", "search", "staging/cart", "-"])
    expect(loosenessOf(wanted, name), wanted).toBeUndefined();
});

test("a service whose name only begins like it fits more loosely", () => {
  expect(loosenessOf("cart", "shop-cart-80")).toBeLessThan(loosenessOf("cart", "shop-cart-api-80"));
});

test("a namespace whose name only begins like it is another", () => {
  const find = finderOf(["shop", "shop-staging", "staging"], (namespace) => [{ name: "cart", namespace }]);
  expect(["shop-cart-80", "shop-staging-cart-80", "shop-test-cart-80"].map(find)).toEqual([
    ["shop"],
    ["shop-staging"],
    [],
  ]);
});
