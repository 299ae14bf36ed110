#!/bin/sh
# Runs on a node, and confines the pods that a namespace gets from now on. Run again, it replaces that namespace's rules.
#   confine.sh NAMESPACE GROUP RULES TEXT_OF_PTP_SH
set -eu
namespace=$1 group=$2 rules=$3 wrapper=$4
folder=/var/lib/drainlab-egress

mkdir -p "$folder" /run/drainlab-egress
# The copies of a round are confined side by side.
exec 9<"$folder"
flock 9

# The runtime uses the first of these files alone.
network=$(ls /etc/cni/net.d/*.conf /etc/cni/net.d/*.conflist /etc/cni/net.d/*.json 2>/dev/null | LC_ALL=C sort | head -n 1)
if ! grep -qs '"type": *"ptp"' "$network"; then
  echo "The pod network of this node does not use the plugin ptp." >&2
  exit 1
fi

printf '%s\n' "$rules" >"$folder/new"
nft --file "$folder/new"
mv "$folder/new" "$folder/$namespace.nft"
touch "/run/drainlab-egress/$namespace.nft"
echo "$group" >"$folder/new"
mv "$folder/new" "$folder/$namespace.group"

found=
for plugins in /opt/cni/bin /usr/lib/cni; do
  [ -e "$plugins/ptp" ] || continue
  found=yes
  # Each step is a rename, so that a pod which starts meanwhile, or a run that is killed, finds a whole plugin.
  if [ ! -e "$plugins/unconfined/ptp" ]; then
    mkdir -p "$plugins/unconfined"
    cp -p "$plugins/ptp" "$plugins/unconfined/new"
    mv "$plugins/unconfined/new" "$plugins/unconfined/ptp"
  fi
  printf '%s' "$wrapper" >"$plugins/unconfined/new"
  chmod 755 "$plugins/unconfined/new"
  mv "$plugins/unconfined/new" "$plugins/ptp"
done
if [ -z "$found" ]; then
  echo "The plugin ptp is in neither /opt/cni/bin nor /usr/lib/cni." >&2
  exit 1
fi
