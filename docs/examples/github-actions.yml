# Copy this to .github/workflows/wakesim.yml, and name your own sources in the build step. It needs
# a checkout of wakesim in the folder `wakesim`, such as a submodule.
name: wakesim
on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache/restore@v4
        with:
          path: wakesim-corpus
          key: wakesim-corpus-${{ github.run_id }}
          restore-keys: wakesim-corpus-
      - name: Build the adapter
        run: wakesim/scripts/run build adapter.c --out adapter.so
      - name: Fuzz
        env:
          TIME: ${{ github.event_name == 'schedule' && '45m' || '2m' }}
        run: >
          wakesim/scripts/run fuzz ./adapter.so --corpus wakesim-corpus --time "$TIME"
          --seed "$GITHUB_RUN_ID" --baseline wakesim-baseline.json --junit wakesim-out/junit.xml
      # Saved by a step of its own, so that a night with a finding keeps its corpus too.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        with:
          path: wakesim-corpus
          key: wakesim-corpus-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: wakesim-findings
          path: wakesim-out
