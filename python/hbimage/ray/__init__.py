"""Ray Data stages, from images to WebDataset shards or arrays. They need `hbimage[ray]`."""

try:
    import ray.data  # noqa: F401
except ImportError as error:
    raise ImportError("hbimage.ray needs Ray Data: pip install 'ray[data]'") from error

from ._reading import read_folder, read_parquet, read_tars
from ._shards import write_shards
from ._stage import prepare

__all__ = ["prepare", "read_folder", "read_parquet", "read_tars", "write_shards"]
