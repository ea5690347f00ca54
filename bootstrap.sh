#!/usr/bin/env bash
# Installs what is missing and builds evowatt in build/; then runs the example or the tests.
set -euo pipefail
cd "$(dirname "$0")"

build_packages=(build-essential cmake ninja-build pkg-config libopenmpi-dev openmpi-bin libhdf5-dev
    libglib2.0-dev libjansson-dev libyaml-dev libgsl-dev libsleef-dev librandom123-dev libcmocka-dev
    libpapi-dev libpfm4-dev libsensors-dev libsnmp-dev) # The last four are optional, for recording.
spack_specs="cmake ninja pkgconf openmpi hdf5~mpi glib jansson libyaml gsl sleef random123 cmocka"
spack_specs+=" papi lm-sensors net-snmp"

listed() {
    sed 's/#.*//' "$@" | xargs -n1
}

# Without root or apt it only says what is missing: modules or Spack may provide the same.
install_packages() {
    local missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID == 0)) && command -v apt-get >/dev/null; then
        # A policy that forbids starting services keeps Slurm's and the others' daemons off.
        if [[ ! -e /usr/sbin/policy-rc.d ]]; then
            printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
            chmod +x /usr/sbin/policy-rc.d
            trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        fi
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
        # Nor should they come up at the next boot: the tests start their own.
        for service in $(dpkg-query -L "${missing[@]}" | sed -n 's|^/etc/init.d/||p'); do
            update-rc.d "$service" disable || echo "Could not disable $service." >&2
        done
    else
        cat >&2 <<EOF
Cannot install packages without root and apt. If a step below fails, do one of these:
    sudo apt-get install ${missing[*]}
    spack install $spack_specs && spack load $spack_specs
    module load gcc cmake openmpi hdf5 gsl    # as your site names them; the rest from Spack
EOF
    fi
}

build() {
    cmake -S . -B build -G Ninja
    cmake --build build
}

case ${1:-} in
build)
    install_packages "${build_packages[@]}"
    build
    ;;
demo)
    install_packages "${build_packages[@]}"
    build
    build/evowatt fit jobs/simulated_node.yaml --out build/demo --overwrite
    ;;
test)
    mapfile -t test_packages < <(listed tests/packages/*.txt)
    install_packages "${build_packages[@]}" "${test_packages[@]}"
    build
    [[ -x .venv/bin/python ]] || python3 -m venv .venv
    .venv/bin/pip install -q -r tests/requirements.txt
    ctest --test-dir build --output-on-failure -j "$(nproc)"
    .venv/bin/python -m pytest
    ;;
*)
    echo "Usage: $0 build|demo|test" >&2
    exit 2
    ;;
esac
