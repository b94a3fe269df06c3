name: Bundle

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: [pyinstaller.spec, pyproject.toml, "bundle/**", "scripts/**", .github/workflows/bundle.yml]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a glibc at least as new as its builder's, so that one is not the latest.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash -el {0} # a login shell, which micromamba needs
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install Qt's system libraries and a display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y --no-install-recommends xvfb xdotool binutils fonts-dejavu-core libdbus-1-3 \
            libegl1 libfontconfig1 libgl1 libglib2.0-0 libwayland-client0 libwayland-cursor0 libwayland-egl1 \
            libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
            libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0
      - name: Install Python, with a torch that has no CUDA
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: bundle/environment.yml
          environment-name: bundle
      - name: Install Python
        if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        id: python
        with:
          python-version: "3.11"

      - name: Build and run the bundle
        env:
          # On macOS, a login shell puts the system's Python first.
          PYTHON: ${{ steps.python.outputs.python-path || 'python' }}
        run: |
          "$PYTHON" -m pip install ".[bundle]"
          weights=$("$PYTHON" -c 'from faceval_gui.vision.weights import *; print(find_weights(None, Progress()).path, end="")')
          "$PYTHON" -m scripts.check_bundle --weights "$weights"

      # An artifact's own zip would lose links and permissions.
      - name: Pack it
        run: tar -czf "FaceVal-$RUNNER_OS.tar.gz" -C dist "$([ "$RUNNER_OS" = macOS ] && echo FaceVal.app || echo FaceVal)"
      - uses: actions/upload-artifact@v5
        with:
          name: FaceVal-${{ runner.os }}
          path: FaceVal-*.tar.gz
          compression-level: 0
