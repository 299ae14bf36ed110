/** What an engine says of itself, from `info --format '{{json .}}'`. */
export interface EngineInfo {
  /** Empty if only the client answered. */
  version: string;
  memoryBytes: number;
  cores: number;
  /** The release of the kernel that its containers run on. */
  kernel: string;
  /** Where it keeps images and containers. In a virtual machine, that is no folder of this host. */
  dataFolder: string;
  isRootless: boolean;
  hasCgroupV2: boolean;
  /** The cgroup controllers that it may use. */
  controllers: string[];
}

interface DockerInfo {
  ServerVersion?: string;
  MemTotal?: number;
  NCPU?: number;
  KernelVersion?: string;
  DockerRootDir?: string;
  SecurityOptions?: string[] | null;
  CgroupVersion?: string;
  CgroupDriver?: string;
  CPUShares?: boolean;
  MemoryLimit?: boolean;
  PidsLimit?: boolean;
}

interface PodmanInfo {
  version?: { Version?: string };
  store?: { graphRoot?: string };
  host?: {
    memTotal?: number;
    cpus?: number;
    kernel?: string;
    security?: { rootless?: boolean };
    cgroupVersion?: string;
    cgroupControllers?: string[] | null;
  };
}

export function readDockerInfo(json: string): EngineInfo {
  const info = JSON.parse(json) as DockerInfo;
  const can = { cpu: info.CPUShares, memory: info.MemoryLimit, pids: info.PidsLimit };
  // With no cgroup driver, Docker still lists what the kernel has.
  const controllers = Object.entries(can).flatMap(([name, has]) => (has && info.CgroupDriver !== "none" ? name : []));
  return {
    version: info.ServerVersion ?? "",
    memoryBytes: info.MemTotal ?? 0,
    cores: info.NCPU ?? 0,
    kernel: info.KernelVersion ?? "",
    dataFolder: info.DockerRootDir ?? "",
    isRootless: info.SecurityOptions?.includes("name=rootless") ?? false,
    hasCgroupV2: info.CgroupVersion === "2",
    controllers,
  };
}

export function readPodmanInfo(json: string): EngineInfo {
  const { version, store, host } = JSON.parse(json) as PodmanInfo;
  return {
    version: version?.Version ?? "",
    memoryBytes: host?.memTotal ?? 0,
    cores: host?.cpus ?? 0,
    kernel: host?.kernel ?? "",
    dataFolder: store?.graphRoot ?? "",
    isRootless: host?.security?.rootless ?? false,
    hasCgroupV2: host?.cgroupVersion === "v2",
    controllers: host?.cgroupControllers ?? [],
  };
}
