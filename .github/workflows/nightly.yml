# Runs every scenario in shards, and fails only if the whole differs for the
# worse from results/baseline, or cannot tell. docs/contributing/nightly.md explains it.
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

jobs:
  # One job builds and installs, and the shards find both in the Action's caches.
  prepare:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: prepare

  shard:
    needs: prepare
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
      # Findings and gaps are judged once the shards are joined.
      - uses: ./
        continue-on-error: true
        with:
          name: shard-${{ matrix.shard }}
          command: run --profile standard --shard ${{ matrix.shard }}/${{ strategy.job-total }}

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
          - spark@4.1.2+1.11.0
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
          pattern: icetrial-shard-*
          path: results/shards
      - id: shards
        run: echo "folders=$(echo results/shards/*/out)" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          command: merge ${{ steps.shards.outputs.folders }}
          baseline: results/baseline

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
