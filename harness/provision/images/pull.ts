/** The engine does all pulling, since it has the user's logins, mirrors, certificates and proxy, and it keeps images. */
import { EnvironmentError } from "../../basics/errors.js";
import { hashOf } from "../../cluster/host/cache.js";
import { askCommand, CommandError } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine, type Engine } from "../../cluster/host/engine.js";
import { LOCAL_REPOSITORY } from "../../cluster/images.js";

const PULL_TIMEOUT_MS = 30 * 60_000;

export class PullError extends EnvironmentError {}

// The first that matches wins. A registry hides a private image behind the same answer as a missing one.
const REASONS: [RegExp, (engine: string) => string][] = [
  [/no space left/i, (engine) => `its disk is full. Free some, for example with \`${engine} system prune\``],
  [
    /toomanyrequests|rate limit/i,
    (engine) => `the registry limits its pulls. Run \`${engine} login\`, or use a mirror`,
  ],
  [/x509|certificate/i, (engine) => `it does not trust the registry's certificate. Give ${engine} the authority's`],
  [
    /unauthorized|denied|no basic auth|authentication required/i,
    (engine) => `the registry refuses it, or has no such image. Check the name, and run \`${engine} login\``,
  ],
  [/manifest unknown|not found|no matching manifest/i, () => "the registry has no such image for this machine"],
  [
    /dial tcp|connection re(fused|set)|no such host|time(d )?out|unreachable|proxyconnect/i,
    (engine) => `the registry cannot be reached. Check the network, and ${engine}'s mirror and proxy settings`,
  ],
];

export function describePullFailure(engine: string, image: string, output: string): string {
  const said = output.trim().split("\n").at(-1) ?? "";
  // The image's name and the registry's URL could have any word in them.
  const words = said.replace(/\S*\/\S*/g, "");
  const reason = REASONS.find(([pattern]) => pattern.test(words))?.[1](engine);
  return `${engine} could not pull ${image}${reason ? `: ${reason}` : ""}.\n  ${said}`.trimEnd();
}

export async function hasImage(engine: Engine, image: string, signal?: AbortSignal): Promise<boolean> {
  const args = ["image", "inspect", "--format", "{{.Id}}", image];
  return (await askCommand(engine.client, args, { env: engine.env, signal })) !== undefined;
}

async function pull(engine: Engine, image: string, { signal, note }: Context): Promise<void> {
  note(`Pulling ${image}`);
  await runEngine(engine, ["pull", "--quiet", image], { signal, timeoutMs: PULL_TIMEOUT_MS }).catch(
    (error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      throw new PullError(describePullFailure(engine.kind, image, error.output || error.message));
    },
  );
}

/** For drainlab's own images, of which any copy will do. */
export async function pullOnce(engine: Engine, image: string, context: Context): Promise<void> {
  if (!(await hasImage(engine, image, context.signal))) await pull(engine, image, context);
}

/**
 * For a user's image, whose tag may have moved since it was last pulled. Returns the engine's name for what the
 * registry has. If the engine had something else under that tag, such as the user's own build, it still does.
 */
export async function pullNewest(engine: Engine, image: string, context: Context): Promise<string> {
  const { signal } = context;
  const pulled = `${LOCAL_REPOSITORY}/pulled:${hashOf(image)}`;
  const aside = `${LOCAL_REPOSITORY}/set-aside:${hashOf(image)}`;
  const wasPulled = await hasImage(engine, pulled, signal);
  const isPinned = image.includes("@");
  if (wasPulled && isPinned) return pulled;

  // A command that was killed may have left the user's image set aside.
  const isAside = await hasImage(engine, aside, signal);
  const isUsers = isAside || (!isPinned && (await hasImage(engine, image, signal)));
  if (isUsers && !isAside) await runEngine(engine, ["tag", image, aside]);
  try {
    await pull(engine, image, context);
    await runEngine(engine, ["tag", image, pulled]);
    if (!isUsers && !isPinned) await runEngine(engine, ["rmi", image]);
  } catch (error) {
    if (!(error instanceof PullError) || !wasPulled) throw error;
    context.note(`Warning: using the copy that was pulled earlier. ${error.message}`);
  } finally {
    if (isUsers) {
      await runEngine(engine, ["tag", aside, image]);
      await runEngine(engine, ["rmi", aside]);
    }
  }
  return pulled;
}
