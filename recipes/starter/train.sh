#!/usr/bin/env bash
# Trains the starter model: recipes/starter/train.sh BRACOL PLANTVILLAGE WORK
# The first two are the data sets as published. The result is WORK/starter.
set -euo pipefail
here=$(dirname "$0") bracol=$1 plantvillage=$2 work=$3

leafseg convert "$bracol/images" "$bracol/annotations" --classes background,leaf,lesion \
    --out "$work/bracol"
leafseg convert "$plantvillage/color" "$plantvillage/segmented" --out "$work/plantvillage"
python "$here/make_data.py" "$work/bracol" "$work/plantvillage" "$work/data"

start=()
for round in detector_1 detector_2 detector_3 segmenter_1 segmenter_2; do
    [[ $round == *_1 ]] && start=()
    leafseg train "starter/$round.py" --data "$work/data/${round%_*}" --work-dir "$work/$round" \
        "${start[@]}"
    start=(--start-from "$work/$round")
done
python "$here/finish.py" "$work/segmenter_2" "$work/detector_3" "$work/data/detector" "$work/starter"
