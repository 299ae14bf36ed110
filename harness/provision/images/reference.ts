const PATH_PART = String.raw`[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*`;
const REFERENCE = new RegExp(
  String.raw`^(?:(?<host>localhost(?::\d+)?|[a-zA-Z0-9][a-zA-Z0-9-]*(?:(?:\.[a-zA-Z0-9-]+)+(?::\d+)?|:\d+))/)?` +
    String.raw`(?<path>${PATH_PART}(?:/${PATH_PART})*)(?::(?<tag>\w[\w.-]{0,127}))?(?:@(?<digest>sha\d+:[0-9a-f]{32,}))?$`,
);

const DOCKER_HUB = "docker.io";
const LONGEST_REFERENCE = 600;

/** The name under which a node's runtime looks for a pod's image, or undefined if it is no valid reference. */
export function fullNameOf(reference: string): string | undefined {
  const parts = reference.length <= LONGEST_REFERENCE ? REFERENCE.exec(reference)?.groups : undefined;
  if (!parts) return undefined;
  const { host = DOCKER_HUB, path = "", tag = "latest", digest } = parts;
  const isOnHub = host === DOCKER_HUB || host === `index.${DOCKER_HUB}`;
  const repository = isOnHub ? `${DOCKER_HUB}/${path.includes("/") ? path : `library/${path}`}` : `${host}/${path}`;
  return digest ? `${repository}@${digest}` : `${repository}:${tag}`;
}
