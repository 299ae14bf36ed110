/** The nftables rules that confine one copy on one node. docs/egress.md explains them. */

/** An IPv4 network that the copy may reach. With no ports, all are open. */
export interface Opening {
  cidr: string;
  ports?: number[];
}

export interface NodeRules {
  /**
   * The interface group of the copy's pods, and the DSCP value of a connection that one of them opens to another node.
   * Only that node knows whose pod has the address, so it decides, and no node has to be told of a new pod.
   */
  tag: number;
  /** The addresses of this node's pods, and of each other node's. */
  here: string;
  elsewhere: string[];
  openings: Opening[];
}

/** DSCP has six bits, and 0 is ordinary traffic. */
export const HIGHEST_TAG = 63;

export const tableOf = (tag: number): string => `drainlab_egress_${tag}`;

/** Accepts both the address that the pod asked for and the one that a Service translated it to. */
function accepting({ cidr, ports }: Opening): string[] {
  if (ports?.length === 0) return [];
  const at = (field: string): string => (ports ? `meta l4proto { tcp, udp } ${field} { ${ports.join(", ")} } ` : "");
  return [
    `ct original ip daddr ${cidr} ${at("ct original proto-dst")}accept`,
    `ip daddr ${cidr} ${at("th dport")}accept`,
  ];
}

// TCP is judged by its flags: conntrack takes a late answer for a new connection once its entry has gone.
const NOT_AN_OPENING = [
  "tcp flags & (syn | ack) != syn accept",
  "meta l4proto != tcp ct state established,related accept",
];

/** Loading the rules again replaces the earlier ones atomically, and keeps the list of what was refused. */
export function rulesOf({ tag, here, elsewhere, openings }: NodeRules): string {
  const table = `inet ${tableOf(tag)}`;
  const chain = (name: string, rules: string[]): string[] => [`chain ${name} {`, ...rules.map((it) => `  ${it}`), "}"];
  // The priority puts these after kube-proxy's chains, so that a Service with no endpoints is refused as usual.
  const hook = (name: string): string[] =>
    chain(name, [
      `type filter hook ${name} priority 10`,
      `iifgroup ${tag} goto leaving`,
      `ip dscp ${tag} goto arriving`,
    ]);
  const body = [
    "set refused { type ipv4_addr . inet_service; flags dynamic; size 256; }",
    ...chain("arriving", [
      ...NOT_AN_OPENING,
      `oifgroup ${tag} accept`,
      // The address of a pod that has gone stays as silent as it is with no firewall.
      `ip daddr ${here} oifname "eth*" drop`,
      "meta l4proto { tcp, udp } add @refused { ct original ip daddr . ct original proto-dst }",
      // The refusal is immediate, since a call that hangs could delay a shutdown and so change the verdict.
      "meta l4proto tcp reject with tcp reset",
      "reject with icmpx type admin-prohibited",
    ]),
    ...chain("leaving", [
      ...NOT_AN_OPENING,
      ...openings.flatMap(accepting),
      ...elsewhere.map((cidr) => `ip daddr ${cidr} ip dscp set ${tag} accept`),
      "goto arriving",
    ]),
    ...hook("forward"),
    ...hook("input"),
  ];
  const lines = [`add table ${table}`, `flush table ${table}`, `table ${table} {`, ...body.map((it) => `  ${it}`), "}"];
  return lines.join("\n");
}
