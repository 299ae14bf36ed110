/** What the name of an image says about its contents. */
import { imageOf } from "../../../model/kubernetes/image-name.js";

/** Chainguard's images of databases and of build tools do have a shell. */
const BARE_CHAINGUARD =
  /(^cgr\.dev\/[^/]+|(^|\/)chainguard)\/(static|glibc-dynamic|cc-dynamic|nginx|python|jre|(aspnet|dotnet)-runtime)(-fips)?$/;

/** The word in an image's name which says that it has no shell and no tools. */
export function bareSignOf(reference: string | null | undefined): string | undefined {
  const { path, tag } = imageOf(reference);
  if (/\b(debug|dev|shell|busybox)\b/.test(tag.replaceAll("_", "-"))) return undefined;
  if (BARE_CHAINGUARD.test(path)) return "Chainguard";
  // A project or a folder of a registry may be called scratch.
  if (/\bscratch\b/.test(tag) || /(^|-)scratch$/.test(path)) return "scratch";
  return /\b(distroless|chisell?ed)\b/.exec(`${path}:${tag}`)?.[1];
}

export function hasBusybox(reference: string | null | undefined): boolean {
  const { name, tag } = imageOf(reference);
  return /\b(alpine|busybox)/.test(`${name}:${tag}`);
}

/** The makers' images of these servers have a STOPSIGNAL that lets requests finish. */
export function stopsGracefully(reference: string | null | undefined): boolean {
  const { path, tag } = imageOf(reference);
  const name = path.replace(/^(.*\/)?library\/|^docker\.io\//, "");
  const servesPhp = ["php", "wordpress"].includes(name) && /fpm|apache/.test(tag);
  return servesPhp || /^(nginx|httpd|haproxy)$|(nginx-unprivileged|openresty\/openresty)$/.test(name);
}
