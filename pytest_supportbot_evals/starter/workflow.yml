# Evals: replayed on each pull request, run live each week, and recorded on request.
name: evals

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      budget:
        description: The most to spend on recording what this branch lacks, in USD
        default: "1"
        required: true
      options:
        description: More pytest options, split at spaces, such as -k refunds

permissions:
  contents: read

env:
  PYTHON_VERSION: "3.13"
  CASSETTES: cassettes
  # The weekly run: its budget in USD, the share of provider failures that it may have, and the
  # services that answer from their recordings (* is every service but the models).
  LIVE_BUDGET: "3"
  LIVE_MAX_ERROR_RATE: "0.02"
  LIVE_FROZEN: "*"
  # An artifact takes its file's name, which cannot be used again when a job is run again.
  REPORT: report-${{ github.run_attempt }}.html
  # Installs the project of the current folder into $VENV. Change it to fit yours.
  INSTALL: |
    python -m venv "$VENV"
    if [ -f requirements.txt ]; then "$VENV/bin/pip" install --quiet -r requirements.txt; fi
    if grep -qs '^\[project\]' pyproject.toml; then "$VENV/bin/pip" install --quiet -e .; fi
    if [ ! -x "$VENV/bin/supportbot-evals" ]; then
      echo "pytest-supportbot-evals is not installed. Add its git URL to requirements.txt."
      exit 1
    fi

defaults:
  run:
    shell: bash

jobs:
  replay:
    # It is given no secret, so it is the same for a fork.
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: evals-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the merge commit, and its first parent: the base branch
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install
        run: |
          VENV="$RUNNER_TEMP/venv" bash -ec "$INSTALL"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
      - name: Replay this change
        # The summary is written below, once there is a base to compare with.
        run: >-
          env -u GITHUB_STEP_SUMMARY pytest --eval-mode=replay
          --eval-json="$RUNNER_TEMP/run.json" --html="$RUNNER_TEMP/$REPORT"
      - name: Replay the base branch
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          VENV="$RUNNER_TEMP/base-venv" bash -ec "$INSTALL"
          env -u GITHUB_STEP_SUMMARY -u GITHUB_ACTIONS "$RUNNER_TEMP/base-venv/bin/pytest" \
            --eval-mode=replay --eval-json="$RUNNER_TEMP/base.json" > "$RUNNER_TEMP/base.log" ||
            echo "The base branch fails too."
      - name: Compare and summarise
        if: ${{ !cancelled() }}
        run: |
          cd "$RUNNER_TEMP"
          if [ ! -f run.json ]; then
            printf '## ❌ Evals FAILED\n\nNo eval ran. See the log.\n' > comment.md
          elif ! supportbot-evals report run.json --base base.json --markdown comment.md; then
            supportbot-evals report run.json --markdown comment.md
            printf '\n⚠️ The base branch gave no results, so a loosened check would not show here.\n' >> comment.md
          fi
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          test -f run.json
      - name: Keep the report
        id: report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          path: ${{ runner.temp }}/${{ env.REPORT }}
          archive: false
      - name: Update the comment
        # A fork's token cannot comment. Its results are in the step summary.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT_URL: ${{ steps.report.outputs.artifact-url }}
        run: |
          cd "$RUNNER_TEMP"
          if [ -n "$REPORT_URL" ]; then printf '\n[Open the full report](%s)\n' "$REPORT_URL" >> comment.md; fi
          printf '\n<!-- supportbot-evals -->\n' >> comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains("<!-- supportbot-evals -->"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi

  live:
    # Recordings cannot tell when a hosted model has changed. Fresh answers can.
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - name: Look for a provider
        id: provider
        env:
          FOUND: ${{ secrets.OPENROUTER_API_KEY != '' || secrets.OPENAI_API_KEY != '' || secrets.EVAL_API_KEY != '' || vars.OLLAMA_HOST != '' }}
        run: |
          echo "found=$FOUND" >> "$GITHUB_OUTPUT"
          if [ "$FOUND" != true ]; then
            echo "::notice title=Live evals skipped::Set the secret OPENROUTER_API_KEY, OPENAI_API_KEY or EVAL_API_KEY, or the variable OLLAMA_HOST."
          fi
      - uses: actions/checkout@v6
        if: steps.provider.outputs.found == 'true'
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: steps.provider.outputs.found == 'true'
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install
        if: steps.provider.outputs.found == 'true'
        run: VENV="$RUNNER_TEMP/venv" bash -ec "$INSTALL"
      - name: Run live
        if: steps.provider.outputs.found == 'true'
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          EVAL_API_KEY: ${{ secrets.EVAL_API_KEY }}
          OLLAMA_HOST: ${{ vars.OLLAMA_HOST }}
        run: |
          hosted=()
          if [ -f evals/hosted.args ]; then hosted=(@evals/hosted.args); fi
          "$RUNNER_TEMP/venv/bin/pytest" "${hosted[@]}" --eval-mode=live --eval-gate=paired \
            --eval-budget="$LIVE_BUDGET" --eval-max-error-rate="$LIVE_MAX_ERROR_RATE" \
            --override-ini="eval_frozen=$LIVE_FROZEN" --html="$RUNNER_TEMP/$REPORT" \
            --eval-json="$RUNNER_TEMP/run-$GITHUB_RUN_NUMBER-$GITHUB_RUN_ATTEMPT.json"
      - name: Keep the report
        if: ${{ !cancelled() && steps.provider.outputs.found == 'true' }}
        uses: actions/upload-artifact@v7
        with:
          path: ${{ runner.temp }}/${{ env.REPORT }}
          archive: false
      - name: Keep the run record, for `supportbot-evals history`
        if: ${{ !cancelled() && steps.provider.outputs.found == 'true' }}
        uses: actions/upload-artifact@v7
        with:
          path: ${{ runner.temp }}/run-${{ github.run_number }}-${{ github.run_attempt }}.json
          archive: false

  record:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: evals-record-${{ github.ref }}
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install
        run: VENV="$RUNNER_TEMP/venv" bash -ec "$INSTALL"
      - name: Record what is missing
        env:
          BUDGET: ${{ inputs.budget }}
          OPTIONS: ${{ inputs.options }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          EVAL_API_KEY: ${{ secrets.EVAL_API_KEY }}
          OLLAMA_HOST: ${{ vars.OLLAMA_HOST }}
        run: |
          read -ra options <<< "$OPTIONS"
          "$RUNNER_TEMP/venv/bin/pytest" "${options[@]}" --eval-mode=record --eval-budget="$BUDGET"
      - name: Push the recordings
        # Also after a miss, a spent budget or a cancellation: these answers are paid for.
        if: ${{ always() }}
        run: |
          if [ -z "$(git status --porcelain -- "$CASSETTES")" ]; then exit 0; fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add -- "$CASSETTES"
          # Recording takes the misses that are fixed out of the baselines.
          git ls-files --modified -z -- '*.baseline' | xargs -0 -r git add --
          git commit --quiet --message "Record eval cassettes"
          git pull --quiet --rebase --autostash origin "$GITHUB_REF"
          git push --quiet origin "HEAD:$GITHUB_REF"
