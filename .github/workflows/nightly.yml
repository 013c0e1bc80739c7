# Runs every scenario in shards, and fails only if the whole differs for the
# worse from results/baseline, or cannot tell. docs/nightly.md explains it.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly

defaults:
  run:
    shell: bash

env:
  ICETRIAL_CACHE: /home/runner/icetrial-cache

jobs:
  # One job builds and installs, so that every shard runs the same bytes.
  prepare:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    outputs:
      installs: ${{ steps.key.outputs.installs }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - id: key
        env:
          RECIPES: ${{ hashFiles('engines/**', 'docker/**', 'harness/**', 'internal/stack/service/**', 'internal/stack/cache/**', 'go.mod', 'go.sum') }}
        run: echo "installs=installs-$RUNNER_OS-$RUNNER_ARCH-$RECIPES" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: ${{ env.ICETRIAL_CACHE }}/installs
          key: ${{ steps.key.outputs.installs }}
      - run: make build
      - run: bin/icetrial prepare --runtime process
      - uses: actions/upload-artifact@v4
        with:
          name: binary
          path: bin/icetrial
          retention-days: 1

  shard:
    needs: prepare
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      # A shard needs this only if the cache has been evicted.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.ICETRIAL_CACHE }}/installs
          key: ${{ needs.prepare.outputs.installs }}
      - uses: actions/download-artifact@v4
        with:
          name: binary
          path: bin
      - name: Run one shard
        env:
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x bin/icetrial
          # Findings and gaps are judged once the shards are joined. Without results, nothing ran.
          bin/icetrial run --profile standard --runtime process --shard "$SHARD/$SHARDS" --out shard || test -f shard/results.json
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shard/history.jsonl
            shard/logs

  # Each checks one catalog, or that one version still has just the faults that engines/NAME/measured.yaml gives it.
  others:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard:
          - hive
          - glue
          - sql
          - duckdb@1.4.4
          - trino@476
          - iceberg-rust@0.11.0
          - spark@3.5.5+1.8.1
          - spark@3.5.5+1.9.2
          - spark@3.5.6+1.10.0
          - spark@3.5.5+1.10.1
          - spark@3.5.5+1.10.2
          - spark@3.5.5+1.11.0
          - spark@3.5.5+1.12.0
          - spark@4.0.2+1.10.1
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make shard

  compare:
    needs: [prepare, shard]
    if: ${{ !cancelled() && needs.prepare.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: binary
          path: bin
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Join the shards, and compare with the baseline
        run: |
          chmod +x bin/icetrial
          # The baseline excuses nothing, so the run's own status counts as well as the comparison's.
          run=0 diff=0
          bin/icetrial merge shards/* --out results/tonight || run=$?
          bin/icetrial diff results/baseline results/tonight --out results/tonight || diff=$?
          cat results/tonight/diff.md results/tonight/report.md >>"$GITHUB_STEP_SUMMARY"
          exit $((diff > 0 ? diff : run))
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: run-${{ github.run_id }}
          path: results/tonight
          retention-days: 90

  closure:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make closure
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
