name: olmlabel check
description: Check that OLM bundles carry their labels, and that bundles and catalogs upgrade.
inputs:
  bundles:
    description: The bundles, trees of bundles or catalogs, one on each line.
    default: bundle
  config:
    description: The config file. By default olmlabel.yaml, if there is one.
    default: ""
  require:
    description: Label keys that every object must have, one on each line.
    default: ""
  previous:
    description: The release before, as a folder, a docker:// image, a catalog or git:REF.
    default: ""
  since:
    description: >-
      A git commit, such as origin/main. Only the work since that commit is judged.
      The checkout needs fetch-depth 0.
    default: ""
  summary:
    description: >-
      Whether to write what each release changes to the job summary. It needs previous or since.
      By default it is true with since, and false otherwise.
    default: ""
  strict:
    description: Whether warnings fail the job.
    default: "false"
runs:
  using: composite
  steps:
    - name: Download olmlabel
      id: get
      shell: bash
      env:
        REF: ${{ github.action_ref }}
        RELEASES: https://github.com/${{ github.action_repository }}/releases/download
        DIR: ${{ runner.temp }}/olmlabel-action
      run: bash "$GITHUB_ACTION_PATH/.github/get.sh"
    - name: Look for an earlier build
      id: cache
      if: steps.get.outputs.build-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/olmlabel-action
        key: ${{ steps.get.outputs.build-key }}
    - name: Look for Go
      id: build
      if: steps.get.outputs.build-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: if go env GOTOOLCHAIN 2>/dev/null | grep -q .; then echo go=found; else echo go=missing; fi >> "$GITHUB_OUTPUT"
    - name: Install Go
      if: steps.build.outputs.go == 'missing' # otherwise later steps keep the Go that the job chose
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build olmlabel
      if: steps.build.outputs.go
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto # the runner's Go fetches the version that go.mod names
      run: go build -o "$RUNNER_TEMP/olmlabel-action/" ./cmd/olmlabel
    - name: Keep the build # before the check, which may fail the job
      if: steps.build.outputs.go
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/olmlabel-action
        key: ${{ steps.get.outputs.build-key }}
    - name: Check
      shell: bash
      env:
        BUNDLES: ${{ inputs.bundles }}
        CONFIG: ${{ inputs.config }}
        REQUIRE: ${{ inputs.require }}
        PREVIOUS: ${{ inputs.previous }}
        SINCE: ${{ inputs.since }}
        SUMMARY: ${{ inputs.summary }}
        STRICT: ${{ inputs.strict }}
      run: OLMLABEL="$RUNNER_TEMP/olmlabel-action/olmlabel" bash "$GITHUB_ACTION_PATH/.github/action.sh"
