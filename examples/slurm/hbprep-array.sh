#!/bin/bash
# Makes shuffled WebDataset shards of a folder, with one task of a Slurm job array for each part.
#
#   sbatch --array=0-15 hbprep-array.sh /data/train /data/shards 16
#   sbatch --array=3,11 hbprep-array.sh /data/train /data/shards 16    # only these again
#
# The count of parts is an argument, since Slurm's own count changes when only some tasks are rerun.
# A part is finished once its manifest-*.jsonl is in the output folder. A task whose status is 1
# may have finished too: the manifest names the inputs that failed.
#
#SBATCH --job-name=hbprep
#SBATCH --cpus-per-task=16
#SBATCH --mem=8G
#SBATCH --time=1:00:00
#SBATCH --requeue
set -euo pipefail

if (($# != 3)); then
    echo "usage: sbatch --array=0-LAST $0 INPUT OUTPUT PARTS" >&2
    exit 2
fi

# With --resume, a task that was preempted goes on from where it was.
exec hbprep "$1" -o "$2" --part "${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}/$3" \
    -j "${SLURM_CPUS_PER_TASK:-1}" --resume \
    --like torchvision --resize 256 --crop 224 --to webdataset --shard-size 1000 --shuffle 1
