name: framegate
description: Fails a pull request that makes frames slower, and says which block did it

# A collector is named in the step's env: FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT.
inputs:
  command:
    description: framegate's arguments. Quotes group words; nothing is expanded
    default: ci
  path:
    description: >-
      A built framegate or its folder, from the workspace. By default the one on the PATH; without
      one it is built, which takes Linux
    default: ""
  working-directory:
    description: Where to run it
    default: .
  github-token:
    description: For the comment and the commit status
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # On Windows, a plain `bash` may be WSL's.
    - run: exec "$BASH" "$GITHUB_ACTION_PATH/run.sh"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
