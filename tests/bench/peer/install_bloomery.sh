#!/usr/bin/env bash
# Installs bloomery in build/bench/bloomery. It needs a newer Python than Debian 12 has.
set -euo pipefail
prefix=$(realpath -m "$(dirname "$0")/../../../build/bench/bloomery")

[[ -x $prefix/bin/bloomery ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "The models area installs Python 3.12 with micromamba, which is not on the PATH." >&2
    exit 2
fi
[[ -x $prefix/bin/python ]] || micromamba create -y -p "$prefix" -c conda-forge python=3.12 pip
"$prefix/bin/python" -m pip install --quiet bloomery==0.7.0
