name: Closeout
description: Record proof of a pull request's commands, have it reviewed, or gate pull requests with no server.
branding: {icon: check-circle, color: green}

inputs:
  mode:
    description: >-
      `record` runs commands, and records them in a pull_request or merge_group job. From the default branch,
      `gate` publishes verdicts and `review` starts reviewers.
    default: record
  items:
    description: "record: the policy's items to run, separated by spaces or commas. Default: all that apply."
  profile:
    description: "record: run only the items of this profile (unit, integration, e2e or all)."
  part:
    description: "record: the matrix leg or shard that this job is, from the item's `parts`."
  run:
    description: "record: an ordinary shell command to record, in place of the policy's items."
  cucumber:
    description: "record: the Cucumber Messages files that `run` writes, one a line."
  allow-untracked:
    description: "record: files that the job's earlier steps or the command create do not make a run dirty."
    default: "false"
  server:
    description: "record: the address of your Closeout App. The job needs `id-token: write`."
  working-directory:
    description: "record: where the repository is checked out."
    default: .
  pr:
    description: "gate: the pull request that the outputs are about. Default: the event's."
  dry-run:
    description: "gate: judge, but post and upload nothing."
    default: "false"
  browser:
    description: "review: install Playwright too, for the policy's `browser` items."
    default: "false"
  token:
    description: The job's token; gate and review take no other. Commands and reviewers are not given it.
    default: ${{ github.token }}
  policy-token:
    description: "A token with `Contents: read` on a private repository that the policy imports from."

outputs:
  result:
    description: "record, review: passed, failed, refused, cancelled, or skipped if nothing applied."
    value: ${{ steps.run.outputs.result }}
  command-ids:
    description: "record: the command IDs, separated by spaces."
    value: ${{ steps.run.outputs.command-ids }}
  decision:
    description: "gate: accepted, rejected or blocked."
    value: ${{ steps.run.outputs.decision }}
  verdict:
    description: "gate: the verdict as JSON."
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: install
      name: Install Closeout
      shell: bash
      env:
        WITH_BROWSER: ${{ inputs.browser }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - id: run
      name: Run Closeout
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CLOSEOUT_PYTHON: ${{ steps.install.outputs.python }}
        CLOSEOUT_INPUT_MODE: ${{ inputs.mode }}
        CLOSEOUT_INPUT_ITEMS: ${{ inputs.items }}
        CLOSEOUT_INPUT_PROFILE: ${{ inputs.profile }}
        CLOSEOUT_INPUT_PART: ${{ inputs.part }}
        CLOSEOUT_INPUT_RUN: ${{ inputs.run }}
        CLOSEOUT_INPUT_CUCUMBER: ${{ inputs.cucumber }}
        CLOSEOUT_INPUT_ALLOW_UNTRACKED: ${{ inputs.allow-untracked }}
        CLOSEOUT_INPUT_SERVER: ${{ inputs.server }}
        CLOSEOUT_INPUT_PR: ${{ inputs.pr }}
        CLOSEOUT_INPUT_DRY_RUN: ${{ inputs.dry-run }}
        CLOSEOUT_INPUT_TOKEN: ${{ inputs.token }}
        CLOSEOUT_INPUT_POLICY_TOKEN: ${{ inputs.policy-token }}
        CLOSEOUT_INPUT_OTHER_TOKEN: ${{ inputs.token != github.token }}
        CLOSEOUT_INPUT_JOB_INDEX: ${{ strategy.job-index }}
      # With exec, a cancellation reaches Closeout. With -I, no module in the checkout can shadow one of its own.
      run: exec "$CLOSEOUT_PYTHON" -I -m closeout.interfaces.action run

    - id: upload
      name: Upload the record
      if: always() && steps.run.outputs.artifact != ''
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.folder }}
        if-no-files-found: ${{ inputs.mode == 'gate' && 'error' || 'ignore' }}
        overwrite: true
        retention-days: ${{ inputs.mode == 'gate' && 14 || 30 }}

    - name: Publish
      if: >-
        always() &&
        (inputs.mode == 'gate' && steps.run.outputs.folder != '' ||
        inputs.mode == 'review' && steps.upload.outcome == 'success')
      shell: bash
      env:
        CLOSEOUT_PYTHON: ${{ steps.install.outputs.python }}
        CLOSEOUT_UPLOAD: ${{ steps.upload.outcome }}
        CLOSEOUT_FOLDER: ${{ steps.run.outputs.folder }}
        CLOSEOUT_INPUT_MODE: ${{ inputs.mode }}
        CLOSEOUT_INPUT_TOKEN: ${{ inputs.token }}
        CLOSEOUT_INPUT_POLICY_TOKEN: ${{ inputs.policy-token }}
      run: exec "$CLOSEOUT_PYTHON" -I -m closeout.interfaces.action publish

    - name: Upload the proof page
      if: always() && steps.run.outputs.pages != ''
      continue-on-error: true
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: closeout-proof
        path: ${{ steps.run.outputs.pages }}
        overwrite: true
        retention-days: 7
