# .github/workflows/frames-forks.yml. A fork's job gets no secrets and cannot comment, so this one
# does that for it. It must never check out or run the fork's code: it only reads the results.
name: frames-forks

on:
  workflow_run:
    workflows: [frames]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.server_url == 'https://github.com' &&
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: framegate-results
          path: ${{ runner.temp }}/results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - uses: OWNER/framegate/runner/action@main
        with:
          command: report results/report.json --publish
          working-directory: ${{ runner.temp }}

      - uses: OWNER/framegate/runner/action@main
        if: ${{ !cancelled() && vars.FRAMEGATE_URL != '' }}
        with:
          command: upload --saved results
          working-directory: ${{ runner.temp }}
        env:
          FRAMEGATE_URL: ${{ vars.FRAMEGATE_URL }}
          FRAMEGATE_PROJECT: ${{ vars.FRAMEGATE_PROJECT }}
          FRAMEGATE_TOKEN: ${{ secrets.FRAMEGATE_PULL_REQUEST_TOKEN }}
