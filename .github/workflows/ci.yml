name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask package --all
      - uses: actions/upload-artifact@v4
        with:
          name: zip
          path: target/dist/godex-cli-*.zip

  # Each system builds its own library, then runs every test against the zip that would be released.
  test:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-latest, macos-latest]
        godot: ["4.6.3", "4.7.2"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      GODEX_GODOT_VERSION: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - uses: actions/download-artifact@v4
        with:
          name: zip
      - name: Install a display, and let Codex's sandbox start
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes xvfb xdotool libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxrandr2
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo xtask package
      - run: GODEX_ZIP="$(ls godex-cli-*.zip)" cargo xtask test

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: zip
      # The name also checks that the tag and the packaged version agree.
      - run: gh release create "$GITHUB_REF_NAME" "godex-cli-${GITHUB_REF_NAME#v}.zip" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
