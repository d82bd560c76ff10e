#!/bin/sh
# Makes sure of the system packages for the named purposes: python, window, xvfb.
# As root it installs what is missing; otherwise it prints the command and fails.
set -eu
[ "$(uname)" = Linux ] || exit 0

PYTHON=${PYTHON:-python3}
wanted=
for purpose in "$@"; do
  case $purpose in
    python)
      "$PYTHON" --version >/dev/null 2>&1 || {
        echo "$PYTHON is not installed. Install it, or use uv as in docs/install.md." >&2
        exit 1
      }
      "$PYTHON" -c 'import ensurepip' 2>/dev/null || wanted="$wanted ${PYTHON##*/}-venv"
      headers=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))')
      [ -f "$headers/Python.h" ] || wanted="$wanted ${PYTHON##*/}-dev" ;;
    window)
      wanted="$wanted libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libdbus-1-3 libfontconfig1
        libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
        libxcb-xinerama0 libxcb-image0 libxcb-render-util0 fonts-dejavu-core"
      # Its name differs between releases, and apt knows the old one on all of them.
      PATH=$PATH:/sbin ldconfig -p | grep -q libglib-2.0 || wanted="$wanted libglib2.0-0" ;;
    xvfb) wanted="$wanted xvfb xauth" ;;
  esac
done
[ -n "$wanted" ] || exit 0

if ! command -v dpkg-query >/dev/null; then
  echo "If this fails, install your system's equivalents of these Debian packages:" $wanted >&2
  exit 0
fi
missing=
for package in $wanted; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ]; then
  echo "Some system packages are missing. Install them with:" >&2
  echo "  sudo apt-get update && sudo apt-get install -y$missing" >&2
  exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
