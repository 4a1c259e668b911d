"""From a folder of images to WebDataset shards of 224 x 224 crops, on a Ray cluster.

    python make_shards.py /data/images /data/shards

It joins the cluster that RAY_ADDRESS names, or else starts Ray on this machine. Every node must
have hbimage[ray], and see both folders.
"""

import argparse
import json
import os
import sys
from pathlib import Path

import hbimage.ray


def make_shards(images: Path, shards: Path, shard_size: int) -> int:
    """Returns how many images failed."""
    files = hbimage.ray.read_folder(images, shard_size=shard_size)
    samples = hbimage.ray.prepare(files, resize=256, crop=224, like="torchvision")
    manifest = hbimage.ray.write_shards(samples, shards)

    failures = 0
    with (shards / "manifest.jsonl").open("x") as lines:
        for row in manifest.iter_rows():
            print(json.dumps({**row, "path": os.fsdecode(row["path"])}), file=lines)
            failures += row["status"] == "failed"
    print(f"{manifest.count() - failures} samples, {failures} failed", file=sys.stderr)
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Makes WebDataset shards with Ray.")
    parser.add_argument("images", type=Path)
    parser.add_argument("shards", type=Path)
    parser.add_argument("--shard-size", type=int, default=1000, help="inputs for each shard")
    arguments = parser.parse_args()
    sys.exit(1 if make_shards(arguments.images, arguments.shards, arguments.shard_size) else 0)
