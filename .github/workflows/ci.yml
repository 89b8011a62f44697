name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # The tests fetch QEMU, a kernel and Chromium from Debian, and this is the minimum Rust version.
    container:
      image: rust:1.95-bookworm
      options: --init
    steps:
      - name: Install Python's venv
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends python3-venv
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # It fetches Verilator and Yosys.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            /usr/local/cargo/registry
            target/debug
            target/tools
          key: build-${{ hashFiles('Cargo.lock', 'hls/requirements*.txt', 'crates/xtask/src/tools.rs') }}
          restore-keys: build-
      - run: .ci/run
        env:
          CARGO_INCREMENTAL: "0"
