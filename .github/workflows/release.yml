name: Release

# A tag makes a draft release. A run by hand only keeps the files, as an artifact.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  command:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the command asks for an old glibc.
          - {platform: linux-amd64, runner: ubuntu-22.04}
          - {platform: linux-arm64, runner: ubuntu-22.04-arm}
          - {platform: darwin-amd64, runner: macos-15-intel}
          - {platform: darwin-arm64, runner: macos-15}
          - {platform: windows-amd64, runner: windows-2025, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: schedlab${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.96.0 --profile minimal --no-self-update
      - run: cargo +1.96.0 build --locked --release --bin schedlab
      # The command fails if it misses one of the scenario's expectations.
      - run: '"target/release/$PROGRAM" run scenarios/01-first-tour.yaml'
      - run: tar -czf "schedlab-$PLATFORM.tar.gz" README.md -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: schedlab-${{ matrix.platform }}
          path: schedlab-*.tar.gz

  site:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ./dev archive
      - uses: actions/upload-artifact@v4
        with:
          name: schedlab-site
          path: schedlab-site.tar.gz

  release:
    needs: [command, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: .github/describe-release release "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The manifest's addresses have the version in Cargo.toml, so the tag must be that.
          grep -Fx "  version: $GITHUB_REF_NAME" release/schedlab.yaml
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes release/*
