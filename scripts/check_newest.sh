#!/usr/bin/env bash
# Installs FaceVal as a new user gets it today, with the newest release of every dependency, and runs its main job.
# Run it where the README's test command has made .venv.
set -euo pipefail
cd "$(dirname "$0")/.."
newest_python=3.14 # the newest numpy and scipy are not made for 3.11
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

.venv/bin/pip install -q --upgrade uv
python=$newest_python # which uv finds, or else fetches
if command -v micromamba >/dev/null; then
  micromamba create -y -q -p "$work/python" -c conda-forge "python=$newest_python"
  python=$work/python/bin/python
fi
.venv/bin/uv venv -q --python "$python" "$work/newest"
.venv/bin/uv pip install -q --python "$work/newest" --upgrade .
"$work/newest/bin/python" --version
.venv/bin/uv pip list -q --python "$work/newest" --format freeze | grep -iE '^(torch|numpy|pyside6|onnxruntime|polars=)'
.venv/bin/python -m scripts.check_installed "$work/newest/bin/python"
