import { runEngine, type Engine } from "../../cluster/host/engine.js";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]);

/** Builds the Dockerfile in `folder`. Each of `variables` is `NAME=VALUE`. */
export async function buildImage(
  engine: Engine,
  { folder, tag, variables = [] }: { folder: string; tag: string; variables?: string[] },
  signal: AbortSignal,
): Promise<void> {
  // Given only a name, the client reads the value itself, so a proxy's password is on no command line.
  const proxies = PROXY_VARIABLES.filter((name) => process.env[name]);
  const flags = [...variables, ...proxies].flatMap((variable) => ["--build-arg", variable]);
  await runEngine(engine, ["build", "--force-rm", ...flags, "--tag", tag, folder], { signal });
}
