#!/usr/bin/env bash
# Usage: dist_train.sh CONFIG GPUS [FLAGS]. Without GPUs, it starts that many CPU processes.
exec bash "$(dirname "$0")/torchrun.sh" "${2:?give CONFIG GPUS}" train "$1" --launcher pytorch "${@:3}"
