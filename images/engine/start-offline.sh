#!/bin/sh
# The rest of start.sh, in a network namespace with no uplink: Docker's firewall rules and the cluster's traffic stay in it.
set -eu
node=$1 relay=$2 port=$3 socket=$4
shift 4

ip link set lo up
"$node" "$relay" "$socket" "$port" &
exec dockerd "$@"
