#!/bin/sh
# The browser tests drive the system's Chromium. Only root gets it installed unasked.
set -eu

for name in chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null 2>&1 && exit 0
done
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium fonts-noto-color-emoji fonts-lato
else
    echo "Chromium is not on PATH. Install it (Debian: sudo apt-get install chromium)." >&2
    exit 1
fi
