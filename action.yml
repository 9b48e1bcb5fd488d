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
    description: The release before, as a folder or a docker:// image.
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
    - name: Look for Go
      id: go
      shell: bash
      run: if go env GOTOOLCHAIN 2>/dev/null | grep -q .; then echo found=true >> "$GITHUB_OUTPUT"; fi
    - name: Install Go
      if: steps.go.outputs.found != 'true' # otherwise later steps keep the Go that the job chose
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build olmlabel
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto # the runner's Go fetches the version that go.mod names
      run: go build -o "$RUNNER_TEMP/olmlabel" ./cmd/olmlabel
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
      run: OLMLABEL="$RUNNER_TEMP/olmlabel" bash "$GITHUB_ACTION_PATH/.github/action.sh"
