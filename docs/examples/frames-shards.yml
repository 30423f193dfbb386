# .github/workflows/frames.yml, on three machines. Replace OWNER with the account that holds
# framegate, and make `gate` the required check.
name: frames

on:
  pull_request:
  merge_group:
  push: # only with a collector, which keeps the main branch's history
    branches: [main]

jobs:
  shard:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        number: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/framegate/runner/action@main
        with:
          command: ci --shard ${{ matrix.number }}/${{ strategy.job-total }}
        env:
          FRAMEGATE_URL: ${{ vars.FRAMEGATE_URL }}
          FRAMEGATE_PROJECT: ${{ vars.FRAMEGATE_PROJECT }}
          FRAMEGATE_TOKEN: ${{ secrets[github.event_name == 'push' && 'FRAMEGATE_WRITE_TOKEN' || 'FRAMEGATE_PULL_REQUEST_TOKEN'] }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: framegate-shard-${{ matrix.number }}
          path: framegate-results
          overwrite: true

  gate:
    needs: shard
    if: ${{ always() }} # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: framegate-shard-*
          path: shards
      - uses: OWNER/framegate/runner/action@main
        with:
          command: report shards --out framegate-results
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: framegate-results
          path: framegate-results
          overwrite: true
