# shellcheck shell=bash
# Makes and enters the pinned conda-forge environments. Sourced by packaging/dev.

: "${project_root:?}"

# Outside the checkout, so that clones share them and `git clean` costs no download.
environments_root=${EIGENSCOPE_ENVIRONMENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/eigenscope/environments}

micromamba_release=2.4.0-1
micromamba_sha256=6b64c543743b3fc680a8138fb0ed962d9c9066af5859c29b86f1ce04bed40b76

fetch_micromamba() {
    local program=$environments_root/micromamba-$micromamba_release/micromamba
    local url=https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-linux-64
    if [[ ! -x $program ]]; then
        mkdir -p "${program%/*}"
        say "No micromamba, mamba or conda found; fetching $url"
        if command -v curl >/dev/null; then
            curl --fail --location --silent --show-error --output "$program.part" "$url"
        else
            wget --quiet --output-document "$program.part" "$url"
        fi || fail "could not download micromamba. Install micromamba, mamba or conda, and run this again."
        if [[ $(sha256sum <"$program.part") != "$micromamba_sha256  -" ]]; then
            rm -f "$program.part"
            fail "the micromamba download does not have the expected SHA-256, so it was deleted."
        fi
        chmod +x "$program.part"
        mv "$program.part" "$program"
    fi
    echo "$program"
}

find_package_manager() {
    command -v micromamba || command -v mamba || command -v conda || fetch_micromamba
}

# Prints the prefix of the environment that the text on standard input describes, making it if need be.
# The prefix is named after that text, so a changed pin gives a new environment, never a half-updated one.
ensure_environment() {
    local name=$1 description prefix manager
    description=$(cat)
    prefix=$environments_root/$name-$(grep -v '^ *#' <<<"$description" | sha256sum | cut -c1-10)
    if [[ ! -e $prefix/.complete ]]; then
        [[ $(uname -sm) == "Linux x86_64" ]] || fail "the pinned packages are for Linux on x86-64, not $(uname -sm)."
        mkdir -p "$environments_root"
        manager=$(find_package_manager) || exit
        say "Making the $name environment in $prefix (once; a few minutes)"
        rm -rf "$prefix"
        echo "$description" >"$prefix.yml"
        if [[ $manager == */micromamba ]]; then
            "$manager" create --yes --quiet --prefix "$prefix" --file "$prefix.yml"
        else
            CONDA_ALWAYS_YES=true "$manager" env create --quiet --prefix "$prefix" --file "$prefix.yml"
        fi >&2 || fail "${manager##*/} could not make the $name environment; its message is above."
        touch "$prefix/.complete"
    fi
    realpath "$prefix"
}

has_nvidia_driver() {
    [[ -e /proc/driver/nvidia/version ]] || nvidia-smi --list-gpus >/dev/null 2>&1
}

# As ensure_environment. With cuda as $2, LibTorch's and PyTorch's CUDA builds take the place of the CPU's.
ensure_flavour() {
    if [[ $2 == cuda ]]; then
        # The override lets --cuda solve on a login node that has no driver.
        # CUDA 12.9 runs on drivers from 525 on, and on cards that 13 has dropped, such as the V100.
        local version=${EIGENSCOPE_CUDA:-12.9}
        # CUDA graphs need the runtime's headers.
        sed -e "s/=cpu_mkl\*/=cuda${version/./}*/" -e '/- libtorch=/a\  - cuda-cudart-dev_linux-64\n  - cuda-crt-dev_linux-64' |
            CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-$version} ensure_environment "$1"
    else
        ensure_environment "$1"
    fi
}

# $1 is cpu or cuda.
ensure_build_environment() {
    ensure_flavour "$1" "$1" <"$project_root/packaging/environment.yml"
}

# $1 is python, peers, lint, package or kit; $2, if given, is cpu or cuda.
ensure_tools() {
    ensure_flavour "$1" "${2:-cpu}" <"$project_root/packaging/environment-$1.yml"
}
