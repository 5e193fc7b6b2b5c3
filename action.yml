name: dex review
description: Says what a pull request does to a dbt project's numbers, in one comment, and gates on it.
branding: {icon: bar-chart-2, color: green}

inputs:
  base:
    description: The branch, tag or commit to compare with. By default, the pull request's target.
    default: ""
  project-dir:
    description: The dbt project's folder. The review runs in it.
    default: .
  fail-on:
    description: The least severe finding that fails the job (low, medium or high), or none.
    default: high
  extras:
    description: The extras to install dex with, such as postgres or snowflake,semantic.
    default: ""
  arguments:
    description: More arguments for `dex review`, quoted as in a shell. Nothing in them is expanded.
    default: ""
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  comment:
    description: Whether to comment on the pull request (true or false).
    default: "true"

outputs:
  exit-code:
    description: 0 if it passed, 3 for a finding, 4 if it was incomplete, and 1 or 2 for an error.
    value: ${{ steps.review.outputs.exit-code }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - id: review
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/action/review.py"
      env:
        DEX_ACTION_BASE: ${{ inputs.base }}
        DEX_ACTION_PROJECT_DIR: ${{ inputs.project-dir }}
        DEX_ACTION_FAIL_ON: ${{ inputs.fail-on }}
        DEX_ACTION_EXTRAS: ${{ inputs.extras }}
        DEX_ACTION_ARGUMENTS: ${{ inputs.arguments }}
        DEX_ACTION_TOKEN: ${{ inputs.token }}
        DEX_ACTION_COMMENT: ${{ inputs.comment }}
