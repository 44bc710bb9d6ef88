#!/usr/bin/env bash
# Rebuilds all the weights in the package: recipes/starter/train.sh SETS WORK
# SETS holds the sets of docs/starter.md as published. The result is WORK/starter.
set -euo pipefail
here=$(dirname "$0") sets=$1 work=$2
export LEAFSEG_FEATURES=$work/features

# Each round counts steps, not minutes, so a busy computer gives the same training.
round() {
    leafseg train "starter/$1.py" --data "$work/$2" --work-dir "$work/$1" "${@:3}"
}

python "$here/label.py" "$sets" "$work/labelled"
python "$here/make_views.py" "$sets" "$work/labelled" "$work/data"
round head data/head
round leaves data/head --start-from "$work/head"
round plants data/head --start-from "$work/head"
round small data/head
round detector_1 data/pair
round segmenter_1 data/pair
for n in 2 3 4 5 6; do round detector_$n data/pair --start-from "$work/detector_$((n - 1))"; done
for n in 2 3; do round segmenter_$n data/pair --start-from "$work/segmenter_$((n - 1))"; done
python "$here/finish.py" "$work"
