#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing.
set -euo pipefail
if ! dpkg --status "$@" >/dev/null 2>&1; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
fi
