#!/bin/sh
# The only child of the init of the engine's PID and mount namespaces, so everything here ends with dockerd.
#   CGROUPS_TO_JOIN=FOLDERS start.sh NODE RELAY_SCRIPT API_PORT API_SOCKET DOCKERD_ARGUMENT...
set -eu

for cgroup in $CGROUPS_TO_JOIN; do
  echo 0 >"$cgroup/cgroup.procs"
done

# Docker and containerd keep sockets and state under /run, where a host's own engine may have some too.
mount -t tmpfs drainlab-run /run
# The mounts are private copies by now, so sharing them links them to the nodes and not to the host.
mount --make-rshared /

# This half of the relay is all that stays on the host's network.
"$1" "$2" "$3" "$4" &

exec unshare --net sh "$(dirname "$0")/start-offline.sh" "$@"
