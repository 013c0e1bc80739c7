name: icetrial
description: Run one icetrial command, with the engines cached and its state kept between runs. docs/ci.md has recipes.

inputs:
  command:
    description: icetrial's arguments, such as "run --profile standard --config team.yaml".
    required: true
  name:
    description: Tells this step's state and artifact from another's. By default the command's first word.
    default: ""
  baseline:
    description: A committed baseline, or for rehearse committed evidence, in place of what is kept between runs.
    default: ""
  renew:
    description: With "true", this run becomes what later ones are compared with.
    default: "false"
  binary:
    description: An icetrial that is installed already. By default it is built from this action's source.
    default: ""

outputs:
  status:
    description: The exit status.
    value: ${{ steps.run.outputs.status }}
  results:
    description: The folder with summary.md, junit/ and the command's own out/.
    value: ${{ runner.temp }}/icetrial/results/${{ steps.plan.outputs.name }}

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        ICETRIAL_CI_COMMAND: ${{ inputs.command }}
        ICETRIAL_CI_NAME: ${{ inputs.name }}
        ICETRIAL_CI_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/ci/icetrial.sh" plan >>"$GITHUB_OUTPUT"
    - if: steps.plan.outputs.needs-micromamba
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - id: binary
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/icetrial/bin
        key: icetrial-binary/${{ runner.arch }}/${{ steps.plan.outputs.binary-key }}
    # A cache cannot change, so these two are saved under a new key and restored by its start.
    - id: engines
      if: steps.plan.outputs.recipes-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/icetrial/cache/installs
        key: icetrial-engines/${{ runner.arch }}/${{ steps.plan.outputs.recipes-key }}/
        restore-keys: icetrial-engines/${{ runner.arch }}/${{ steps.plan.outputs.recipes-key }}/
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/icetrial/state/${{ steps.plan.outputs.name }}
        key: icetrial-state/${{ steps.plan.outputs.name }}/
        restore-keys: icetrial-state/${{ steps.plan.outputs.name }}/
    - id: run
      shell: bash
      env:
        ICETRIAL_CI_HOME: ${{ runner.temp }}/icetrial
        ICETRIAL_CI_COMMAND: ${{ inputs.command }}
        ICETRIAL_CI_NAME: ${{ inputs.name }}
        ICETRIAL_CI_BASELINE: ${{ inputs.baseline }}
        ICETRIAL_CI_RENEW: ${{ inputs.renew }}
        ICETRIAL_CI_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/ci/icetrial.sh" run
    # There is a status whenever the command ran, whatever it found.
    - if: always() && steps.run.outputs.status != '' && inputs.binary == '' && steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/icetrial/bin
        key: icetrial-binary/${{ runner.arch }}/${{ steps.plan.outputs.binary-key }}
    - if: always() && steps.run.outputs.installs-key != '' && !endsWith(steps.engines.outputs.cache-matched-key, steps.run.outputs.installs-key)
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/icetrial/cache/installs
        key: icetrial-engines/${{ runner.arch }}/${{ steps.plan.outputs.recipes-key }}/${{ steps.run.outputs.installs-key }}
    - if: always() && steps.run.outputs.status != ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/icetrial/state/${{ steps.plan.outputs.name }}
        key: icetrial-state/${{ steps.plan.outputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
    - if: always() && steps.run.outputs.status != ''
      uses: actions/upload-artifact@v4
      with:
        name: icetrial-${{ steps.plan.outputs.name }}
        path: ${{ runner.temp }}/icetrial/results/${{ steps.plan.outputs.name }}
        overwrite: true
