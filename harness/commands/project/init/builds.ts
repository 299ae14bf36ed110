/** Ties services to the folders that their images are built from. */
import { basename, dirname } from "node:path";
import { only } from "../../../basics/tally.js";
import { isWithin } from "../reach.js";
import { imagesOf, repositoryOf, type Candidate } from "./choose.js";
import { withoutEnvironment } from "./environments.js";
import { allFoldersOf, type Folder } from "./tree.js";

const DOCKERFILE = /^(Dockerfile|Containerfile)(\.[\w-]+)?$|\.Dockerfile$/i;
/** A Dockerfile in one of these builds the folder above. */
const INSIDE_A_PROJECT = /^(src|docker|build|deploy)$/;
const LOCAL_IMAGE = /^(localhost|[\w.-]+\.local)[:/]|^[^/]+:(dev|local)$/;

export function buildFoldersIn(tree: Folder): string[] {
  const paths = allFoldersOf(tree).flatMap(({ path, files }) => (files.some((it) => DOCKERFILE.test(it)) ? path : []));
  return [...new Set(paths.map((path) => (INSIDE_A_PROJECT.test(basename(path)) ? dirname(path) : path)))];
}

const squash = (name: string): string => withoutEnvironment(name).replace(/-|(?<=.)-?(service|svc)$/g, "");

export interface Build {
  folder: string | undefined;
  localImages: string[];
}

/** `all` holds every service that was found. */
export function buildOf(service: Candidate, all: Candidate[], folders: string[]): Build {
  const images = imagesOf(service.workload);
  const [first = ""] = images;
  const named = (name: string): string | undefined =>
    only(folders.filter((path) => path !== "." && squash(basename(path)) === squash(name)));
  const holds = (path: string, { source }: Candidate): boolean => path === "." || isWithin(source.folder, path);

  const [around] = folders.filter((path) => holds(path, service)).sort((a, b) => b.length - a.length);
  // One Dockerfile above services with different images builds some of them at most.
  const isShared = all.some(
    (other) =>
      around && holds(around, other) && repositoryOf(imagesOf(other.workload)[0] ?? "") !== repositoryOf(first),
  );
  const byImage = images.find((image) => named(repositoryOf(image)));
  const folder =
    (byImage && named(repositoryOf(byImage))) ?? named(service.workload.name) ?? (isShared ? undefined : around);
  const built = folder === undefined ? undefined : (byImage ?? first);
  return { folder, localImages: [...new Set(images.filter((image) => image === built || LOCAL_IMAGE.test(image)))] };
}
