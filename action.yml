name: flamelint
description: Fail a build on a performance regression, a broken budget or a finding in a profile.
branding:
  icon: activity
  color: orange

inputs:
  profiles:
    description: The profiles of this build, or folders of them, one a line.
    required: true
  base:
    description: Profiles of the baseline, or folders of them, one a line. With these, the two sides are compared.
    default: ""
  threshold:
    description: The smallest rise that fails a comparison, such as 5%.
    default: ""
  fail-on:
    description: Analyzers to fail on, or `any`, with commas between them.
    default: ""
  fail-on-inconclusive:
    description: Whether to fail when the recordings cannot settle it.
    default: "true"
  config:
    description: The settings file, if it is not .flamelint.json.
    default: ""
  sarif-file:
    description: Where to write SARIF as well, for github/codeql-action/upload-sarif.
    default: ""
  arguments:
    description: More options, one a line, such as --absolute. They are not split or expanded.
    default: ""
  binary:
    description: A flamelint to run. Without it, the action builds its own.
    default: ""

runs:
  using: composite
  steps:
    - name: Run flamelint
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/run"'
      env:
        INPUT_PROFILES: ${{ inputs.profiles }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_INCONCLUSIVE: ${{ inputs.fail-on-inconclusive }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BINARY: ${{ inputs.binary }}
