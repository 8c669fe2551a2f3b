#!/usr/bin/env bash
# Installs Debian's Chromium and Firefox for the browser tests, unless they are on PATH.
set -euo pipefail
source "$(dirname "$0")/apt.sh"

missing=()
for browser in chromium firefox-esr; do has "$browser" || missing+=("$browser"); done
if [ ${#missing[@]} = 0 ]; then exit 0; fi
has apt-get || fail "The browser tests need these on PATH: ${missing[*]}. Install them with your package manager."
apt_install "${missing[@]}" fonts-dejavu-core
