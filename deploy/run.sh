#!/usr/bin/env bash
# Installs what the daemon needs, builds it, and starts it on the example. Arguments go to assayd.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy/setup.sh

address=127.0.0.1:7411
previous=
for argument in "$@"; do
    [[ $previous == --listen ]] && address=$argument
    [[ $argument == --listen=* ]] && address=${argument#*=}
    previous=$argument
done

cat <<TRY

The editor is at http://$address/. Or try this from another terminal, in $PWD:

  curl $address/ingestion.v1.IngestionService/ValidateTransform \\
    -H 'Content-Type: application/json' -d @docs/examples/shop/request.json

TRY
exec build/bin/assayd --config docs/examples/shop/assay.yaml "$@"
