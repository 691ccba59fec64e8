#!/usr/bin/env bash
# Generates the peer's messages and service into ./ingestion, and builds build/bench/peer.
set -euo pipefail
cd "$(dirname "$0")"
root=$(realpath ../../..)
out=$root/build/bench
proto=ingestion/v1/ingestion.proto
options=module=peer,M$proto=peer/ingestion

go build -o "$out/" \
    google.golang.org/protobuf/cmd/protoc-gen-go google.golang.org/grpc/cmd/protoc-gen-go-grpc
PATH=$out:$PATH protoc -I"$root/protos" "--go_out=$options:." "--go-grpc_out=$options:." "$proto"
go build -buildvcs=false -o "$out/peer" .
