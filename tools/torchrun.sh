#!/usr/bin/env bash
# Usage: torchrun.sh PROCESSES COMMAND [ARGUMENTS]. Runs a leafseg command on one node or several.
exec "${PYTHON:-python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node_rank="${NODE_RANK:-${SLURM_NODEID:-0}}" \
    --master_addr="${MASTER_ADDR:-127.0.0.1}" --master_port="${PORT:-29500}" \
    --nproc_per_node="$1" -m leaf_mmplugin "${@:2}"
