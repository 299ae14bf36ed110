/** What can be seen of the programs in a user's pod. It has no arguments of theirs, since those can hold secrets. */
export interface SeenContainer {
  name: string;
  image: string;
  /** The program that the manifest starts, if it names one. */
  command?: string;
  /** The programs that run in it, oldest first. They are seen only on drainlab's own cluster. */
  programs?: string[];
  pid1?: string;
  /** Whether its program is written in Go and has the server of net/http. */
  hasGoServer?: boolean;
}

export interface SeenServer {
  /** The one that gets the traffic comes first. */
  containers: SeenContainer[];
  /** Whether PID 1 belongs to the pod or the node, and not to a container. */
  sharesProcesses: boolean;
  /** The headers by which an answer named its server, such as `Server: nginx`. */
  headers: string[];
}
