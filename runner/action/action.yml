name: framegate
description: Fails a pull request that makes frames slower, and says which block did it

# A collector is named in the step's env: FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT.
inputs:
  command:
    description: framegate's arguments. Quotes group words; nothing is expanded
    default: ci
  working-directory:
    description: Where to run it
    default: .
  github-token:
    description: For the comment and the commit status
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - run: bash "$GITHUB_ACTION_PATH/run.sh"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
