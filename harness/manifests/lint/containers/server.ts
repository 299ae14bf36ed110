/** What a container's manifest shows of its server. */
import type { SeenContainer } from "../../../model/seen-server.js";
import { programNameOf, withoutStarters } from "../../../servers/program-name.js";
import type { Container } from "../../read/shapes.js";
import { programWords, scriptOf } from "../shell.js";

type Started = Pick<Container, "name" | "image" | "command" | "args">;

function lastProgramOf(words: string[]): string[] {
  const own = withoutStarters(words);
  const last = scriptOf(own)?.at(-1);
  return last ? withoutStarters(programWords(last)) : own;
}

export function seenInManifest({ name, image, command, args }: Started): SeenContainer {
  const words = [...(command ?? []), ...(args ?? [])];
  // Flags alone go to the image's own entrypoint.
  const namesProgram = words.length > 0 && (Boolean(command?.length) || !words[0]?.startsWith("-"));
  return {
    name: name ?? "",
    image: image ?? "",
    ...(namesProgram && { command: programNameOf(lastProgramOf(words)) }),
  };
}
