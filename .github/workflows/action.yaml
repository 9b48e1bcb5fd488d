name: action
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check-own-bundles:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          bundles: testdata/golden/...
          strict: "true"
