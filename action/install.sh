#!/usr/bin/env bash
# Installs drainlab in $CACHE, apart from the project's own dependencies, and gives Docker the cached images.
set -euo pipefail

if [[ ! -x $CACHE/node_modules/.bin/drainlab ]]; then
  package=$INPUT_PACKAGE
  if [[ -z $package ]]; then
    source=$(mktemp --directory "$RUNNER_TEMP/drainlab-source-XXXXXX")
    tar --create --directory "$GITHUB_ACTION_PATH" --exclude ./node_modules --exclude ./.git . | tar --extract --directory "$source"
    # Packing builds it.
    (cd "$source" && npm ci --ignore-scripts --no-audit --include dev && npm pack --silent)
    package=$(echo "$source"/drainlab-*.tgz)
  elif [[ -f $package ]]; then
    package=$(realpath -- "$package")
  fi
  mkdir -p "$CACHE"
  echo '{}' >"$CACHE/package.json"
  (cd "$CACHE" && npm install --no-audit -- "$package")
fi

if [[ -f $CACHE/images.tar ]]; then
  docker load --quiet --input "$CACHE/images.tar"
fi
