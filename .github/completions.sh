#!/usr/bin/env bash
# Writes the completion script of each shell to a folder, for the release's archives.
set -euo pipefail
mkdir -p "$1"
for shell in bash zsh fish powershell; do
  go run ./cmd/olmlabel completion "$shell" >"$1/olmlabel.${shell/powershell/ps1}"
done
