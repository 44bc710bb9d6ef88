#!/usr/bin/env bash
# Usage: [GPUS=4] [GPUS_PER_NODE=4] slurm_train.sh PARTITION JOB_NAME CONFIG [FLAGS]
set -euo pipefail
GPUS=${GPUS:-4}
GPUS_PER_NODE=${GPUS_PER_NODE:-$((GPUS < 4 ? GPUS : 4))}
export NNODES=$(((GPUS + GPUS_PER_NODE - 1) / GPUS_PER_NODE))
on_each_node='MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1) exec bash "$@"'

# shellcheck disable=SC2086  # SRUN_ARGS holds several words
exec srun --partition="$1" --job-name="$2" --nodes="$NNODES" --ntasks-per-node=1 \
    --gres=gpu:"$GPUS_PER_NODE" --cpus-per-task=$((${CPUS_PER_TASK:-5} * GPUS_PER_NODE)) \
    --kill-on-bad-exit=1 ${SRUN_ARGS:-} \
    bash -c "$on_each_node" - "$(dirname "$0")/dist_train.sh" "$3" "$GPUS_PER_NODE" "${@:4}"
