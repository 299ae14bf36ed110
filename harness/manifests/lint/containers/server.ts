/** What a container's manifest shows of its server. */
import type { SeenContainer } from "../../../model/seen-server.js";
import { programNameOf, withoutStarters } from "../../../servers/program-name.js";
import { isSign } from "../../../servers/recognise.js";
import type { Container } from "../../read/shapes.js";
import { processNameOf, scriptOf } from "../shell.js";

type Started = Pick<Container, "name" | "image" | "command" | "args">;

function lastProgramOf(words: string[]): string {
  const own = withoutStarters(words);
  const last = scriptOf(own)?.at(-1);
  return last ? processNameOf(last) : programNameOf(own);
}

/** The word after an entrypoint is not always a program. It can be a secret, so it is kept only if it is known. */
function commandOf(words: string[]): string {
  const name = lastProgramOf(words);
  return isSign(name) ? name : "?";
}

export function seenInManifest({ name, image, command, args }: Started): SeenContainer {
  const words = [...(command ?? []), ...(args ?? [])];
  // Flags alone go to the image's own entrypoint.
  const namesProgram = words.length > 0 && (Boolean(command?.length) || !words[0]?.startsWith("-"));
  return {
    name: name ?? "",
    image: image ?? "",
    ...(namesProgram && { command: commandOf(words) }),
  };
}
