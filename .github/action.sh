#!/usr/bin/env bash
# Runs the check for action.yml. Inputs come as variables, so that none is ever read as shell code.
set -euo pipefail

paths=()
while read -r path; do
  [ -z "$path" ] || paths+=("$path")
done <<<"$BUNDLES"

summarise() {
  local diff=("$OLMLABEL" diff --output markdown)
  [ -z "$CONFIG" ] || diff+=(--config "$CONFIG")
  if [ -n "${SINCE:-}" ]; then
    "${diff[@]}" --since "$SINCE" -- "${paths[@]}"
  elif [ -n "$PREVIOUS" ]; then
    for path in "${paths[@]}"; do
      "${diff[@]}" -- "$PREVIOUS" "$path" || return
    done
  else
    echo "::error::summary needs the input previous or since" >&2
    return 2
  fi
}

# A bundle that diff cannot read still gets the annotations of check.
status=0
if [ "${SUMMARY:-${SINCE:+true}}" = true ]; then
  summarise >>"$GITHUB_STEP_SUMMARY" || status=$?
fi

args=(check --output github "--strict=$STRICT")
[ -z "$CONFIG" ] || args+=(--config "$CONFIG")
[ -z "$PREVIOUS" ] || args+=(--previous "$PREVIOUS")
[ -z "${SINCE:-}" ] || args+=(--since "$SINCE")
while read -r key; do
  [ -z "$key" ] || args+=(--require "$key")
done <<<"$REQUIRE"
"$OLMLABEL" "${args[@]}" -- "${paths[@]}"
exit "$status"
