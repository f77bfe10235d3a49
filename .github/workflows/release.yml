# A tag such as v0.1.0 becomes a release with a wheel and an executable for each platform.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An executable needs the glibc that it was built on, so Linux builds on an older system than the runner's.
          - {runner: ubuntu-24.04, container: "buildpack-deps:bookworm", platform: linux-x86_64}
          - {runner: ubuntu-24.04-arm, container: "buildpack-deps:bookworm", platform: linux-arm64}
          - {runner: macos-26-intel, platform: macos-x86_64}
          - {runner: macos-26, platform: macos-arm64}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-python@v6
        if: runner.os == 'macOS'
        with:
          python-version: "3.12"
      - name: Set up the container's Python and Git
        if: runner.os == 'Linux'
        run: |
          apt-get update -qq
          apt-get install -qq -y python3-venv
          python3 -m venv "$RUNNER_TEMP/tools"
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - name: Build the wheel
        env:
          GOFLAGS: -trimpath
        run: python -m pip wheel --no-deps --wheel-dir dist .

      - name: Tag it with the oldest glibc that it runs on
        if: runner.os == 'Linux'
        run: |
          python -m pip install auditwheel patchelf
          auditwheel repair --wheel-dir dist dist/*.whl
          rm dist/*-linux_*.whl

      - name: Try it
        run: |
          python -m venv "$RUNNER_TEMP/env"
          source "$RUNNER_TEMP/env/bin/activate"
          pip install dist/*.whl
          test "v$(lakepact --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
          lakepact init "$RUNNER_TEMP/project"
          lakepact -C "$RUNNER_TEMP/project" check --strict
          lakepact -C "$RUNNER_TEMP/project" run

      - name: Pack the executable alone
        env:
          PLATFORM: ${{ matrix.platform }}
        run: tar -czf "dist/lakepact-$PLATFORM.tar.gz" -C "$RUNNER_TEMP/env/bin" lakepact

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Publish
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum lakepact-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *
