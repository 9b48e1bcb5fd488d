# A tag makes the release: see .github/workflows/release.yaml. "make dist" builds the archives, and publishes nothing.
version: 2
project_name: olmlabel

before:
  hooks:
    - .github/completions.sh bin/completions

builds:
  - id: olmlabel
    main: ./cmd/olmlabel
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# .github/get.sh relies on the names of the archives and of the checksums.
archives:
  - name_template: "olmlabel_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - {src: bin/completions/*, dst: completions, strip_parent: true}
checksum:
  name_template: checksums.txt

kos:
  - build: olmlabel
    repositories: [ghcr.io/olmlabel/olmlabel]
    bare: true
    # Pipelines run their steps through a shell, and pulling images needs the certificates.
    base_image: docker.io/library/alpine:3
    platforms: [linux/amd64, linux/arm64]
    user: "65532"
    tags: ["{{ .Tag }}", "{{ if not .Prerelease }}latest{{ end }}"]
    creation_time: "{{ .CommitTimestamp }}"
    sbom: none

release:
  prerelease: auto
changelog:
  use: git
