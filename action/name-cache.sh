#!/usr/bin/env bash
# Outputs the cache's folder, and a key that changes with drainlab and with the flags, which can choose another node image.
set -euo pipefail

describe_drainlab() {
  if [[ -f $INPUT_PACKAGE ]]; then
    cat -- "$INPUT_PACKAGE"
  elif [[ -n $INPUT_PACKAGE ]]; then
    printf '%s' "$INPUT_PACKAGE"
  else
    (cd "$GITHUB_ACTION_PATH" && find ./*.json apps bin harness images scenarios scripts -type f -print0 | sort -z | xargs -0 sha256sum)
  fi
}

hash=$({ describe_drainlab && printf '%s' "$INPUT_ARGS"; } | sha256sum)
key="drainlab-$RUNNER_OS-$RUNNER_ARCH-${hash:0:16}"
printf '%s\n' "key=$key" "folder=$RUNNER_TEMP/$key" >>"$GITHUB_OUTPUT"
