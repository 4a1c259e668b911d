# shellcheck shell=bash
# What the scripts in this folder share. It writes only to standard error and reads no input,
# which belong to the app that tools/run starts.

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..")
build=$(realpath -m "${HB_BUILD_DIR:-$root/build}")

# shellcheck disable=SC2034 # read by the scripts that source this
build_packages=(gcc libc6-dev cmake ninja-build pkgconf help2man
    libaom-dev libarchive-dev libde265-dev libdeflate-dev libexpat1-dev libgif-dev libheif-dev
    libisal-dev libjansson-dev libjpeg-dev liblcms2-dev libpng-dev libsndfile1-dev libstb-dev
    libtiff-dev libwebp-dev zlib1g-dev)
# The wheel links libarchive statically, which takes the last five.
# shellcheck disable=SC2034
wheel_packages=(python3-dev python3-venv libbz2-dev liblz4-dev liblzma-dev libzstd-dev nettle-dev)

say() {
    echo "tools/$(basename "$0"): $*" >&2
}

fail() {
    say "$@"
    exit 2
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    echo "$output" >&2
    fail "this failed: $*"
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        [[ -d $build ]] ||
            say "there is no apt here, so install your system's equivalents of: $*"
        return 0
    fi
    local package installed missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
    for package; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo "${as_root[@]}")
    fi
    say "installing ${missing[*]}"
    # One broken source fails the update, yet the others may well have the packages.
    "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
    quietly "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
}

# python_environment FOLDER PIP_ARGUMENT...: makes it anew unless it was made with these arguments.
python_environment() {
    local folder=$1
    shift
    [[ -f $folder/made-with && $(<"$folder/made-with") == "$*" ]] && return
    say "installing into $folder: $*"
    quietly python3 -m venv --clear "$folder"
    quietly "$folder/bin/pip" install "$@"
    echo "$*" >"$folder/made-with"
}

# Turns a build's output into a few lines of progress, or into one line that changes on a terminal.
# A build with nothing to do says nothing.
show_progress() {
    local line percent tenths=-1 step='^\[ *([0-9]+)%\] (Building|Linking)' wipe=
    [[ ! -t 2 ]] || wipe=$'\r\e[K'
    while IFS= read -r line; do
        if [[ $line == "compiling the kernel "* ]]; then
            line="tools/${0##*/}: $line"
        elif [[ $line =~ $step ]]; then
            percent=${BASH_REMATCH[1]}
            [[ -n $wipe ]] || ((percent / 10 > tenths)) || continue
            tenths=$((percent / 10))
            line="tools/${0##*/}: building, $percent%"
        else
            continue
        fi
        if [[ -n $wipe ]]; then printf %s "$wipe$line"; else echo "$line"; fi
    done >&2
    printf %s "$wipe" >&2
}

# build_in FOLDER [-DOPTION...] [TARGET...]: the options apply when the folder is first configured.
# All folders share one cache of kernels.
build_in() {
    local folder=$1 lock generator=Ninja options=(-DHB_KERNEL_CACHE="$build/cache")
    shift
    while [[ ${1:-} == -* ]]; do
        options+=("$1")
        shift
    done
    command -v ninja >/dev/null || generator="Unix Makefiles"
    mkdir -p "$folder"
    # Two commands of a shell pipeline may both get here.
    exec {lock}<"$folder"
    flock "$lock"
    if [[ ! -f $folder/build.ninja && ! -f $folder/Makefile ]]; then
        say "building in $folder"
        CMAKE_GENERATOR=$generator quietly cmake -S "$root" -B "$folder" "${options[@]}"
    fi
    if ! NINJA_STATUS='[%p] ' cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" \
        2>&1 </dev/null | tee "$folder/build.log" | show_progress; then
        grep -v '^\[ *[0-9]*%\] \(Building\|Linking\|Built\)' "$folder/build.log" >&2
        fail "the build in $folder failed"
    fi
    exec {lock}<&-
}
