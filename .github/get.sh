#!/usr/bin/env bash
# Downloads the olmlabel of the release REF from RELEASES into the folder DIR, for action.yml.
# If REF has no release, it sets the output build-key instead, which names the build of the action's own source.
set -euo pipefail

fail() {
  echo "::error::$1" >&2
  exit 2
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# fetch prints the HTTP status of one file of the release. It is 000 if there was no whole answer.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --max-time 300 --write-out '%{http_code}' \
    --output "$DIR/$1" "$RELEASES/$REF/$1") || status=000
  echo "$status"
}

ask_for_build() {
  cd "$(dirname "$0")/.."
  local digest
  digest=$(find go.mod go.sum bundle cmd csv internal rbac webhooks -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256)
  echo "build-key=olmlabel-$RUNNER_OS-$RUNNER_ARCH-${digest%% *}" >>"$GITHUB_OUTPUT"
  exit 0
}

case $RUNNER_OS in
  Linux) os=linux format=tar.gz ;;
  macOS) os=darwin format=tar.gz ;;
  Windows) os=windows format=zip ;;
  *) ask_for_build ;;
esac
case $RUNNER_ARCH in
  X64) archive=olmlabel_${os}_amd64.$format ;;
  ARM64) archive=olmlabel_${os}_arm64.$format ;;
  *) ask_for_build ;;
esac
[[ $REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]] || ask_for_build

mkdir -p "$DIR"
status=$(fetch checksums.txt)
[ "$status" != 404 ] || ask_for_build
[ "$status" = 200 ] || fail "cannot download $RELEASES/$REF/checksums.txt (HTTP $status); run the job again"
status=$(fetch "$archive")
[ "$status" = 200 ] || fail "cannot download $RELEASES/$REF/$archive (HTTP $status); run the job again"

cd "$DIR"
wanted=$(awk -v name="$archive" '$2 == name {print $1}' checksums.txt)
found=$(sha256 <"$archive")
[ "${found%% *}" = "$wanted" ] || fail "$archive does not have the checksum that the release $REF lists; run the job again"

if [ "$format" = zip ]; then unzip -oq "$archive" olmlabel.exe; else tar -xzf "$archive" olmlabel; fi
