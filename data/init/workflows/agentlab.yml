# Fails a pull request that makes the agent worse, and publishes the reports of the main branch.
# To publish, choose GitHub Actions as the source under Settings > Pages.
name: agentlab

on:
  pull_request:
  push:
    branches: [main, master]
  workflow_dispatch:

env:
  # What pip installs: git+https://HOST/OWNER/REPOSITORY@COMMIT, or the path of a wheel.
  # The package that PyPI has under the name agentlab is another project.
  AGENTLAB_SOURCE: ""

permissions:
  contents: read

concurrency:
  group: agentlab-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash
    # The folder of agents.yaml and batch.yaml.
    working-directory: .

jobs:
  benchmark:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # env:
    #   OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
    steps:
      - uses: actions/checkout@v6
        with:
          # A pull request is checked out as a merge, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install the sandbox
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy --no-install-recommends bubblewrap vim
          # Ubuntu's AppArmor denies the user namespaces that bubblewrap needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install agentlab and the agent
        run: |
          if [ -z "$AGENTLAB_SOURCE" ]; then
            echo "::error::Set AGENTLAB_SOURCE in .github/workflows/agentlab.yml."
            exit 1
          fi
          python -m pip install --quiet "$AGENTLAB_SOURCE"
          if [ -f requirements.txt ]; then
            python -m pip install --quiet --requirement requirements.txt
          fi

      - name: Compare the agent with that of the base branch
        if: github.event_name == 'pull_request'
        run: |
          measure() { agentlab run 101-105 --agent my-agent --trials 3 "$@"; }

          before=$RUNNER_TEMP/before after=$RUNNER_TEMP/after results=$RUNNER_TEMP/results
          measure --out "$after" --junit "$results/run.xml" --github-summary

          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          base=$RUNNER_TEMP/base/$(git rev-parse --show-prefix)
          # The base branch may have no agent yet, or a broken one that this change mends.
          (cd "$base" && measure --out "$before" --keep-going) || true
          if [ ! -f "$before/run.json" ]; then
            said="The agent could not be run on the base branch, so nothing was compared."
            echo "::warning::$said"
            echo "**Not compared:** $said" >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi

          agentlab report "$before" "$after" --notebook comparison --out "$results/comparison.html"
          agentlab compare "$before" "$after" --fail-on-regression \
            --junit "$results/comparison.xml" --github-summary

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        with:
          name: agentlab-results
          path: ${{ runner.temp }}/results

      - name: Build the site
        if: github.event_name != 'pull_request'
        # Without --redact, the site also shows transcripts, files and hidden checks.
        run: agentlab report --batch batch.yaml --redact --out "$RUNNER_TEMP/site"

      - uses: actions/upload-pages-artifact@v4
        if: github.event_name != 'pull_request'
        with:
          path: ${{ runner.temp }}/site

  publish:
    if: github.event_name != 'pull_request'
    needs: benchmark
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
