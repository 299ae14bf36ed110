#!/usr/bin/env bash
# Saves drainlab's own images in $CACHE. The user's images stay out, since a pull request from a fork can read a cache.
set -euo pipefail

# These logs can hold the proxy's settings.
rm -rf "$CACHE/home/failed-cluster"
if [[ -f $CACHE/images.tar ]]; then exit 0; fi

list='const { STOCK_IMAGES } = await import(process.argv[1]); console.log(STOCK_IMAGES.node + "\n" + STOCK_IMAGES.nginx)'
mapfile -t of_pods < <(node --input-type module --eval "$list" "$CACHE/node_modules/drainlab/dist/harness/cluster/images.js")
mapfile -t of_nodes < <(docker images --format '{{.Repository}}:{{.Tag}}' localhost/drainlab/kindest-node)

# A run that broke off, or used another cluster, has not got them all.
if ((${#of_nodes[@]} > 0)) && docker save --output "$CACHE/images.tar" "${of_nodes[@]}" "${of_pods[@]}"; then
  echo packed=true >>"$GITHUB_OUTPUT"
fi
