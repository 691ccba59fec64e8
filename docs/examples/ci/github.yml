# Goes in .github/workflows. The runner has assay on its PATH, and a private route to the daemon.
name: Assay
on: pull_request
permissions:
  contents: read

jobs:
  transforms:
    runs-on: self-hosted
    env:
      ASSAY_SERVER: ${{ vars.ASSAY_SERVER }}
      ASSAY_TOKEN: ${{ secrets.ASSAY_TOKEN }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # The merge commit, and the base that is its first parent.
      - name: Check the definitions
        run: assay check . --format github
      - name: Run the cases
        run: assay test . --format github
      - name: Compare the columns with the base
        run: |
          base=$(mktemp -d -p "$RUNNER_TEMP")
          git archive HEAD^ | tar -x -C "$base"
          assay diff "$base" . --format github
