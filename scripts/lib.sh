# shellcheck shell=bash
# Sourced by the other scripts: goes to the project's root, and installs what a machine lacks.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Where Cargo builds, as an absolute path.
target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=$PWD/$target

has() {
    command -v "$1" >/dev/null 2>&1
}

# An .icd file may give a longer version than the linker's cache does.
has_library() {
    [[ $1 == /* && -e $1 ]] || PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "${1%%.so*}.so" >/dev/null
}

# Whether the loader can reach a driver whose library's name holds $1. A removed package may leave
# its .icd file behind, so the library itself is looked for.
has_driver() {
    [[ $(uname) == Darwin ]] && return
    local file library
    has_library libOpenCL.so.1 || return
    for file in "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd; do
        [[ -r $file ]] || continue
        library=$(head -n 1 "$file")
        [[ -n $library && $library == *"$1"* ]] && has_library "$library" && return
    done
    return 1
}

# Runs apt-get as root, or fails.
apt_get() {
    if [[ $(id -u) == 0 ]]; then
        DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
    else
        has sudo && sudo DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
    fi
}

# Installs Debian packages. $1 says what they are, for other systems.
install_packages() {
    local what=$1
    shift
    if ! has apt-get; then
        echo "Missing: $what. Install it with your package manager (on Debian: $*), and run this again." >&2
        exit 1
    fi
    echo "Installing $what: $*" >&2
    # One unreachable repository fails the update, but need not fail the installation.
    apt_get update || true
    if ! apt_get install -y --no-install-recommends "$@" >/dev/null; then
        echo "That did not work. Run this as root, and then this script again:" >&2
        echo "    apt-get update && apt-get install $*" >&2
        exit 1
    fi
}

# Runs the command $2 with a new folder and the other arguments, unless that has succeeded before, and prints the
# folder. Its name starts with $1 and depends on the arguments, so a new version gets a new folder.
install_once() {
    local name=$1
    local command=$2
    shift 2
    local folder
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/clbind-tools/$name-$(cksum <<<"$*" | cut -d ' ' -f 1)
    mkdir -p "$(dirname "$folder")"
    (
        # Bash forgets this option inside the caller's $(...).
        set -e
        flock 9
        if [[ ! -e $folder/.complete ]]; then
            echo "Installing $* in $folder"
            rm -rf "$folder"
            "$command" "$folder" "$@"
            touch "$folder/.complete"
        fi
    ) 9>"$folder.lock" >&2
    local status=$?
    ((status == 0)) && echo "$folder"
}

# Installs packages of conda-forge in the folder $1.
conda_create() {
    has micromamba || { echo "Missing: micromamba, to install ${*:2} from conda-forge." >&2 && exit 1; }
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# Unpacks Debian packages in the folder $1, with those of their dependencies that the system lacks.
unpack_packages() {
    local folder=$1
    shift
    has apt-get || { echo "Missing: apt-get, to download Debian's $*." >&2 && exit 1; }
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
    # With folders of its own, apt-get needs neither root nor the system's locks.
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt"
        -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
    # One unreachable repository fails the update, but need not fail the download.
    "${apt[@]}" update || true
    "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@"
    local package
    for package in "$folder"/apt/archives/*.deb; do
        dpkg -x "$package" "$folder"
    done
    rm -r "$folder/apt"
}

# Installs a linker, and PoCL unless there is a driver whose library's name holds $1.
set_up() {
    if ! has cargo; then
        echo "Missing: Rust. Install it from https://rustup.rs, and run this again." >&2
        exit 1
    fi
    has cc || install_packages "a C linker for Rust" gcc libc6-dev
    has_driver "$1" || install_packages "PoCL, an OpenCL driver for the CPU" ocl-icd-libopencl1 pocl-opencl-icd
}

# clbind loads OpenCL at run time, but ocl, which the docs and benchmarks compare it with, links it.
set_up_linking() {
    [[ $(uname) == Darwin || $(cc -print-file-name=libOpenCL.so) == /* ]] ||
        install_packages "the OpenCL library to link with" ocl-icd-opencl-dev
}

# The tests of device selection need PoCL, which can list a CPU twice.
set_up_tests() {
    set_up pocl
    set_up_linking
    has clang || install_packages "clang, which the tests compare clbind with" clang
}

# Builds the test program called $1 with the packages that scripts/test selects, and prints its path.
test_program() {
    local built
    built=$(cargo test --workspace --exclude clbind-examples --locked --test "$1" --no-run --color never 2>&1) ||
        { echo "$built" >&2 && exit 1; }
    realpath "$(sed -n 's/^ *Executable .*(\(.*\))$/\1/p' <<<"$built")"
}
