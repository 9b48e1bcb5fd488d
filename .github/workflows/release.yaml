name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: write # the release and its archives
  packages: write # the image
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the release's notes list the commits since the last tag
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # no other job's cache gets into a release
      - run: make test
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
