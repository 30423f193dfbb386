# .github/workflows/frames.yml. Replace OWNER with the account that holds framegate.
name: frames

on:
  pull_request:
  merge_group:
  push: # only with a collector, which keeps the main branch's history
    branches: [main]

permissions:
  contents: read
  pull-requests: write
  statuses: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/framegate/runner/action@main
        env:
          FRAMEGATE_URL: ${{ vars.FRAMEGATE_URL }}
          FRAMEGATE_PROJECT: ${{ vars.FRAMEGATE_PROJECT }}
          FRAMEGATE_TOKEN: ${{ secrets[github.event_name == 'push' && 'FRAMEGATE_WRITE_TOKEN' || 'FRAMEGATE_PULL_REQUEST_TOKEN'] }}

      # The reports, and runs that were not uploaded. frames-forks.yml reads them.
      # GitHub Enterprise Server refuses this version of the action.
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && github.server_url == 'https://github.com' }}
        with:
          name: framegate-results
          path: framegate-results
          overwrite: true
