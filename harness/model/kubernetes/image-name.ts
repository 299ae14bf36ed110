/** `name` has the last two parts of the path, as in mssql/server. */
export function imageOf(reference: string | null | undefined): { path: string; name: string; tag: string } {
  const [tagged = ""] = (reference ?? "").slice(0, 300).toLowerCase().split("@");
  const [, path = "", tag = ""] = /^(.*?)(?::([^:/]*))?$/s.exec(tagged) ?? [];
  return { path, name: path.split("/").slice(-2).join("/"), tag };
}
