import { cp, mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import { cachedBuild } from "../../cluster/host/cache.js";
import { runCommand } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";
import { ASPNET_IMAGE } from "../../cluster/images.js";
import { bootstrapDebian, DEBIAN_SUITE } from "../host/debian.js";
import { installFromCondaForge } from "../host/requirements.js";
import { archiveFolder } from "./image-archive.js";

const SOURCES = ["Program.cs", "server.csproj"];
const ARCHIVE = "image.tar";

const inputs = {
  // Raise this when the steps below change what they make.
  revision: 1,
  suite: DEBIAN_SUITE,
  // Hooks use dash and coreutils.
  debian: ["base-files", "libc6", "libstdc++6", "coreutils", "dash"],
  conda: ["dotnet=10"],
};

/** Returns the archive of the ASP.NET Core app's image, made from conda-forge's SDK and runtime. */
export async function provideAspnetArchive(context: Context): Promise<string> {
  const { signal } = context;
  const sources = await Promise.all(SOURCES.map((name) => readFile(packageFile("apps/aspnet", name), "utf8")));
  const built = await cachedBuild(context.home, { kind: "aspnet", inputs: { ...inputs, sources } }, async (folder) => {
    context.note("Building the ASP.NET Core app with conda-forge's SDK (once)");
    const work = join(folder, "work");
    const [root, source, dotnet] = [join(work, "root"), join(work, "source"), join(work, "conda/lib/dotnet")];
    await mkdir(source, { recursive: true });
    await installFromCondaForge(join(work, "conda"), inputs.conda, signal);
    await bootstrapDebian(root, "extract", inputs.debian, signal);
    for (const name of SOURCES) await cp(packageFile("apps/aspnet", name), join(source, name));

    // The app needs no NuGet package, so its own folder stands in for the registry.
    const publish = ["publish", "--output", join(root, "server"), "--source", source, "--disable-build-servers"];
    const env = {
      HOME: work,
      TMPDIR: work,
      DOTNET_CLI_HOME: work,
      DOTNET_CLI_TELEMETRY_OPTOUT: "1",
      DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
      DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    };
    await runCommand(join(dotnet, "dotnet"), publish, { cwd: source, env, signal, timeoutMs: 600_000 });
    for (const part of ["dotnet", "host", "shared"]) {
      await cp(join(dotnet, part), join(root, "usr/lib/dotnet", part), { recursive: true, dereference: true });
    }

    const entrypoint = ["/usr/lib/dotnet/dotnet", "/server/server.dll"];
    await archiveFolder(root, { name: ASPNET_IMAGE, entrypoint }, join(folder, ARCHIVE), signal);
    await rm(work, { recursive: true });
  });
  return join(built, ARCHIVE);
}
