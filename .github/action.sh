#!/usr/bin/env bash
# Runs the check for action.yml. Inputs come as variables, so that none is ever read as shell code.
set -euo pipefail

# The summary comes first, since a failed check ends the script.
if [ "${SUMMARY:-}" = true ]; then
  if [ -z "$PREVIOUS" ]; then
    echo "::error::summary needs the input previous" >&2
    exit 2
  fi
  diff=(diff --output markdown)
  [ -z "$CONFIG" ] || diff+=(--config "$CONFIG")
  while read -r bundle; do
    [ -z "$bundle" ] || "$OLMLABEL" "${diff[@]}" -- "$PREVIOUS" "$bundle" >>"$GITHUB_STEP_SUMMARY"
  done <<<"$BUNDLES"
fi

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
