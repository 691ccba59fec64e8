#!/usr/bin/env bash
# Installs and runs the formatters and linters of every language here, and checks the layering.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=deploy/packages.sh
. deploy/packages.sh

deploy/setup.sh
install_packages check clang-format clang-tidy git libnghttp2-dev python3-venv shellcheck
command -v go >/dev/null || install_packages golang-go
[[ -x build/linters/bin/mypy ]] || {
    /usr/bin/python3 -m venv build/linters
    build/linters/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
}

# forbid FOLDER PATTERN: no file in the folder may include a header that matches.
forbid() {
    if git grep --line-number --extended-regexp "^#include [<\"]($2)" -- "$1"; then
        echo "$1 may not include these" >&2
        exit 1
    fi
}
forbid core 'server/|client/|tests/|.*/v1/|google/|protobuf-c|uv\.h|pthread\.h|unistd\.h|time\.h'
forbid server 'client/|tests/'
forbid server/rpc 'server/net/|grpc/grpc|microhttpd'
forbid client 'server/net/|tests/'

git ls-files -z '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
(
    cd tests
    ../build/linters/bin/ruff format --diff --quiet
    ../build/linters/bin/ruff check --quiet
    ../build/linters/bin/mypy bench
    diff <(gofmt -l bench/peer/*.go) /dev/null
)
(
    cd client/web
    [[ -x node_modules/.bin/biome ]] || npm ci --include=dev --loglevel=error >/dev/null
    npm run --silent lint
)
tests/bench/peer/build.sh
(cd tests/bench/peer && go vet .)

cmake --preset debug -B build/tidy -DASSAY_BENCH=ON --log-level=WARNING >/dev/null
cmake --build build/tidy --target assay_protos
git ls-files -z '*.c' | xargs -0 -n1 -P"$(nproc)" clang-tidy -p build/tidy --quiet 2>&1 |
    { grep --invert-match 'warnings\? generated' || true; }
echo "The linters found nothing."
