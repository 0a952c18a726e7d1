#!/bin/sh
# Train the bundled matcher from the base encoder. A stage that has finished is not run again.
# Usage: recipes/train_bundled_matcher.sh PUBLIC_DATA WORK_FOLDER
set -eu
public=$(cd "$1" && pwd)
work=$2
recipes=$(cd "$(dirname "$0")" && pwd)

python "$recipes/prepare_matcher_data.py" "$public" "$work"
[ -f "$work/teacher.safetensors" ] || python "$recipes/teacher.py" "$public" "$work"
cd "$work"

stage() {
    name=$1
    files=$(for file in $2; do printf '%s.jsonl ' "$file"; done)
    shift 2
    # shellcheck disable=SC2086
    [ -f "$name/MODEL_CARD.md" ] || argora train matcher $files --out "$name" "$@"
}

surveys="civic debates feedback reviews"
stage trunk "opposites patterns perspectrum" --start base --epochs 2 --learning-rate 1.5e-3 --anchor 3
stage first "argkp argq opposites" --start trunk --seed 1
stage second "argkp argq $surveys patterns perspectrum" --start trunk --seed 2 --learning-rate 8e-4
stage third "argkp argq $surveys opposites" --start trunk --seed 3 --learning-rate 8e-4
stage plain "argkp argq" --start base --seed 4
stage mixed "argkp argq debates civic opposites" --start base --seed 5 --learning-rate 8e-4
stage soup "remedies opposites patterns argq civic feedback" --seed 6 --learning-rate 1e-3 --anchor 3 \
    --start first --start second --start third --start plain --start plain --start mixed
stage restored "remedies opposites patterns argq argkp civic feedback reviews" --start soup --seed 7 \
    --learning-rate 8e-4 --anchor 10 --restore 0.6
[ -d student ] || python "$recipes/distil_matcher.py" restored student 8
stage argora-matcher-1 argkp --start student --epochs 0 --seed 7 --calibrate-on calibration.jsonl

[ -d shallow ] || python "$recipes/distil_fast.py" "$public" . shallow
stage argora-fast-1 argkp --start shallow --epochs 0 --calibrate-on calibration.jsonl
stage argora-multilingual-1 "argkp opposites remedies civic feedback reviews" --rank 8 --anchor 2 --learning-rate 1e-3 \
    --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --held-out 0.12 --calibrate-on calibration.jsonl
