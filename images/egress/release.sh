#!/bin/sh
# Runs on a node, and undoes confine.sh for every namespace, however far that got.
set -eu

rm -rf /var/lib/drainlab-egress /run/drainlab-egress
for plugins in /opt/cni/bin /usr/lib/cni; do
  [ ! -e "$plugins/unconfined/ptp" ] || mv "$plugins/unconfined/ptp" "$plugins/ptp"
  rm -rf "$plugins/unconfined"
done
# Where nft does not work, no rule was loaded.
for table in $(nft list tables 2>/dev/null | grep -o 'drainlab_egress_[0-9]*'); do
  nft delete table inet "$table"
done
