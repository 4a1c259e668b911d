"""From images to WebDataset shards of 224 x 224 crops, on a Ray cluster.

    python make_shards.py /data/images /data/shards
    python make_shards.py /data/imagenet/parquet /data/shards --kind parquet

It joins the cluster that RAY_ADDRESS names, or else starts Ray on this machine. Every node must
have hbimage[ray], and see both folders. If it is killed, run it again, and it resumes.
"""

import argparse
import json
import os
import sys
from pathlib import Path

import hbimage.ray


def as_text(cell: object) -> str:
    """For what JSON cannot hold, such as a path, which is bytes."""
    return os.fsdecode(cell) if isinstance(cell, bytes) else str(cell)


def make_shards(images: Path, kind: str, shards: Path, shard_size: int) -> int:
    """Returns how many images failed."""
    if kind == "folder":
        files = hbimage.ray.read_folder(images, shard_size=shard_size)
    else:
        files = (hbimage.ray.read_tars if kind == "tars" else hbimage.ray.read_parquet)(images)
    samples = hbimage.ray.prepare(files, resize=256, crop=224, like="torchvision")
    manifest = hbimage.ray.write_shards(samples, shards, shard_size=shard_size)

    failures = 0
    with (shards / "manifest.jsonl").open("x") as lines:
        for row in manifest.iter_rows():
            print(json.dumps(row, default=as_text), file=lines)
            failures += row["status"] == "failed"
    print(f"{manifest.count() - failures} samples, {failures} failed", file=sys.stderr)
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Makes WebDataset shards with Ray.")
    parser.add_argument("images", type=Path)
    parser.add_argument("shards", type=Path)
    parser.add_argument("--kind", choices=["folder", "tars", "parquet"], default="folder")
    parser.add_argument("--shard-size", type=int, default=1000, help="inputs for each shard")
    given = parser.parse_args()
    sys.exit(1 if make_shards(given.images, given.kind, given.shards, given.shard_size) else 0)
