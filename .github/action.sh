#!/usr/bin/env bash
# Runs the check for action.yml. Inputs come as variables, so that none is ever read as shell code.
set -euo pipefail

args=(check --output github "--strict=$STRICT")
[ -z "$CONFIG" ] || args+=(--config "$CONFIG")
[ -z "$PREVIOUS" ] || args+=(--previous "$PREVIOUS")
while read -r key; do
  [ -z "$key" ] || args+=(--require "$key")
done <<<"$REQUIRE"
args+=(--)
while read -r bundle; do
  [ -z "$bundle" ] || args+=("$bundle")
done <<<"$BUNDLES"
exec "$OLMLABEL" "${args[@]}"
