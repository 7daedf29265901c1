name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  RESONANT_MODELS: ${{ github.workspace }}/target/models
  CARGO_TARGET_DIR: ${{ github.workspace }}/target

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95
        with:
          components: clippy, rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  # What players run: the plugin's logic, and a voiced conversation from a bundle.
  players:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --workspace --lib --test plugin --test back_ends
      - run: cargo build --locked --workspace --bin resonant --example showcase
      - run: target/debug/resonant bundle --model tiny --out target/bundle
      - name: Talk from the bundle
        env:
          RESONANT_MODELS: target/bundle
        run: |
          target/debug/resonant doctor --model tiny
          echo "Hello." | target/debug/resonant chat assets/personas/mara.persona.ron --model tiny --save target/save.json
          target/debug/resonant say --text "Twelve silver." --voice kristin --out target/said.wav
