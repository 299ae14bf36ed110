#!/bin/sh
# Takes the place of the CNI plugin `ptp` while a copy is confined. The runtime calls it before a pod's first container
# starts, and starts none if it fails. It puts a copy's pod into the interface group that the firewall's rules match.
real=${0%/*}/unconfined/ptp
[ "$CNI_COMMAND" = ADD ] || exec "$real"
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
folder=/var/lib/drainlab-egress
loaded=/run/drainlab-egress

fail() {
  printf '{"cniVersion":"0.3.1","code":999,"msg":"drainlab could not %s"}\n' "$1"
  exit 1
}

# A node that was off has lost its rules, its pods and /run. Any new pod needs the rules: they also keep copies out of it.
for rules in "$folder"/*.nft; do
  [ ! -e "$rules" ] || [ -e "$loaded/${rules##*/}" ] ||
    { nft --file "$rules" && mkdir -p "$loaded" && touch "$loaded/${rules##*/}"; } >&2 ||
    fail "load the firewall's rules"
done

arguments=";$CNI_ARGS"
namespace=${arguments#*;K8S_POD_NAMESPACE=}
namespace=${namespace%%;*}
[ -e "$folder/$namespace.group" ] || exec "$real"

result=$("$real") || {
  printf '%s\n' "$result"
  exit 1
}
link=veth${result#*\"veth}
{ read -r group <"$folder/$namespace.group" && ip link set dev "${link%%\"*}" group "$group"; } >&2 ||
  fail "confine this pod"
printf '%s\n' "$result"
