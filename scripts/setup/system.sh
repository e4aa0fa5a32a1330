# Installs Debian packages where there is the right to, and otherwise prints the line to run.

need_packages() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo -n)
    if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
        echo "Installing $*" >&2
        "${as_root[@]}" apt-get update -qq >&2
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$@" >/dev/null
    else
        echo "Some programs are missing. Run: sudo apt-get install $*" >&2
        return 1
    fi
}

# Takes PROGRAM:PACKAGE pairs.
need_programs() {
    local pair missing=()
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} = 0 ] || need_packages "${missing[@]}"
}

# Takes a program and its version, and links it into .venv/bin.
from_conda() {
    [ -x ".venv/bin/$1" ] && return
    local home=$PWD/.venv/engines
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$home/$1" --channel conda-forge "$1=$2" >/dev/null
        ln -sf "$(find "$home/$1" -name "$1" -type f -perm -u+x | head -1)" ".venv/bin/$1"
    elif ! command -v "$1" >/dev/null; then
        echo "The tests need $1 on PATH, or micromamba to install it from conda-forge." >&2
        return 1
    fi
}
