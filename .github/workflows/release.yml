# Builds, tests and packs Band on each platform. A version tag also drafts a release with the packages.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Many suites need Linux: network namespaces, /proc, code-server and GNUstep. They all run here.
  every-suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          version="$(node --print "require('./package.json').version")"
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version."
            exit 1
          fi
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the namespaces that the test rig and the tools' sandboxes make
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots
          path: test/output
          if-no-files-found: ignore

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An addon loads on the C library that it was built with, or a newer one.
          - { target: linux-x64, runner: ubuntu-22.04 }
          - { target: linux-arm64, runner: ubuntu-22.04-arm }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: win32-x64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Install a spell checker
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes enchant-2 hunspell-en-us
      - run: npm ci
      - name: Compile the addons, and fail without them
        run: npm run addons
      - run: npm run types
      - name: Run the unit suites, which start no coding tool
        if: runner.os == 'Linux'
        run: npx mocha "test/unit/**/*.test.ts"
      - name: Run the unit suites that need no /proc, pipe, link or GNU program
        if: runner.os != 'Linux'
        run: npx mocha test/unit/{conversation,feed,redaction,room-view,skill-manifest,spelling-prose,storage,ui-*}.test.ts
      - name: Build the addons with both tools, and use them
        if: runner.os != 'Windows'
        run: npx mocha test/integration/native/build.test.ts --grep 'are built by'
      - name: Start and stop the built server
        env:
          BAND_HOME: ${{ runner.temp }}/band
        run: |
          node dist/band.cjs server start
          node dist/band.cjs rooms
          node dist/band.cjs server stop
      - run: npm run package -- --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: vsix-${{ matrix.target }}
          path: '*.vsix'
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [every-suite, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: vsix-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.vsix --draft --generate-notes --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
