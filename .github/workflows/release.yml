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
          - {runner: ubuntu-22.04, platform: linux-x86_64}
          - {runner: ubuntu-22.04-arm, platform: linux-arm64}
          - {runner: macos-15-intel, platform: macos-x86_64}
          - {runner: macos-15, platform: macos-arm64}
    runs-on: ${{ matrix.runner }}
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
        with:
          python-version: "3.12"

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

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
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
