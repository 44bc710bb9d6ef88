#!/usr/bin/env bash
# Usage: dist_test.sh CONFIG CHECKPOINT GPUS [FLAGS]
exec bash "$(dirname "$0")/torchrun.sh" "${3:?give CONFIG CHECKPOINT GPUS}" \
    test "$1" "$2" --launcher pytorch "${@:4}"
