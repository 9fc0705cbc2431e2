#!/bin/sh
# Installs what `make demo`, `make test`, `make package`, `make browser` or `make bench` lacks.
# PYTHON names an interpreter to use.
set -eu
cd "$(dirname "$0")/.."
exec >&2 # standard output belongs to the target

MESA="libegl1 libgl1 libopengl0 libegl-mesa0 libglx-mesa0 libgl1-mesa-dri"
X11="libx11-6 libx11-xcb1 libxcursor1 libxext6 libxi6 libxinerama1 libxrandr2 libxrender1" # GLFW loads these
WAYLAND="libwayland-client0 libwayland-cursor0 libwayland-egl1 libxkbcommon0"

has() { command -v "$1" >/dev/null; }

apt_install() {
    $1 apt-get update -qq || echo "Some package lists did not update; trying with the rest."
    $1 env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2 >/dev/null
}

# A failure here stops nothing: other drivers may serve, and whatever is really missing says so when it is used.
system_packages() {
    has dpkg-query && has apt-get || return 0
    missing=""
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" = 0 ]; then
        echo "Installing system packages:$missing"
        apt_install "" "$missing" && return 0
    elif has sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
        echo "Installing system packages, with sudo:$missing"
        { sudo -n true 2>/dev/null || sudo -v; } && apt_install sudo "$missing" && return 0
    fi
    echo "Some system packages are missing, and could not be installed. To install them, run:"
    echo "    sudo apt-get update && sudo apt-get install$missing"
}

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return 0
    done
    return 1
}

need_python() {
    if [ -z "${PYTHON:-}" ]; then
        find_python || system_packages python3
        find_python || system_packages python3.11 # Ubuntu 22.04's python3 is 3.10
    fi
    if ! find_python; then
        echo "tandem2d needs Python 3.11 or newer. Install one, then name it: make $target PYTHON=/path/to/python"
        exit 1
    fi
    # Debian ships this part of Python apart.
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        system_packages "$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info.minor)')"
    fi
}

# venv FOLDER PIP_ARGUMENTS...
venv() {
    folder=$1
    shift
    if ! "$folder/bin/python" -c 'import pip' 2>/dev/null; then
        need_python
        echo "Creating $folder with $("$python" -V)"
        "$python" -m venv --clear "$folder"
    fi
    # A moved checkout or a changed setup.cfg needs installing again.
    wanted="$PWD $(cksum <setup.cfg) $*"
    if [ "$(cat "$folder/installed-$target" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing into $folder: pip install $*"
        "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
        printf '%s\n' "$wanted" >"$folder/installed-$target"
    fi
}

target=${1:-}
case $target in
demo)
    system_packages $MESA ${DISPLAY:+$X11} ${WAYLAND_DISPLAY:+$WAYLAND}
    venv .venv -e .
    ;;
test)
    system_packages $MESA $X11 xvfb xdotool x11-utils x11-xserver-utils weston tiled fontconfig fonts-noto-cjk fonts-noto-color-emoji fonts-dejavu-core
    venv .venv -e '.[dev]'
    ;;
package)
    system_packages $MESA $X11 xvfb xauth git binutils
    venv .venv -e '.[package]'
    ;;
browser)
    system_packages chromium
    # Apart, because JupyterLab is large.
    venv .venv-browser -e '.[notebook,browser]'
    ;;
bench)
    system_packages $MESA $X11 xvfb libxtst6 xdotool love libglu1-mesa libfontconfig1
    # Apart, because arcade pins an old Pillow, and cocos2d needs an older pyglet than arcade.
    venv .venv-bench -e '.[bench]'
    venv .venv-cocos cocos2d 'pyglet<2' numpy
    ;;
*)
    echo "usage: $0 demo|test|package|browser|bench"
    exit 2
    ;;
esac
