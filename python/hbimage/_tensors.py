"""The memory that samples are written into: new arrays, and those that callers give as `out`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Layout(NamedTuple):
    """How a sample lies in an array. The shape is `before`, the height, the width, and `after`."""

    dtype: np.dtype[Any]
    before: tuple[int, ...]
    after: tuple[int, ...]
    reason: str

    def shape(self, width: Any, height: Any) -> tuple[Any, ...]:
        return (*self.before, height, width, *self.after)


PLANES = Layout(np.dtype(np.float32), (3,), (), "with mean= or std=")
PIXELS = Layout(np.dtype(np.uint8), (), (3,), "without mean= or std=")
MASK = Layout(np.dtype(np.uint8), (), (), "for a mask")


def _view_of(out: Any) -> NDArray[Any]:
    """Never a copy, which would take the sample and leave `out` as it was."""
    if isinstance(out, np.ndarray):
        return out
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    if torch is None or not isinstance(out, torch.Tensor):
        raise TypeError(f"out must be a NumPy array or a torch tensor, not {type(out).__name__}")
    if not out.is_cpu:
        raise ValueError(f"out must be on the CPU, not on {out.device}")
    if out.requires_grad:
        raise ValueError("out must not require a gradient")
    if out.dtype not in (torch.float32, torch.uint8):
        raise TypeError(f"out must be float32 or uint8, not {out.dtype}")
    view: NDArray[Any] = out.numpy()
    return view


def _spelt(shape: tuple[Any, ...]) -> str:
    return " x ".join(map(str, shape)) or "a scalar"


def check_out(
    out: Any, layout: Layout, size: tuple[int, int] | None, rows: tuple[int, ...] = ()
) -> tuple[NDArray[Any], tuple[int, int]]:
    """Gives `out` as a NumPy array, and the size of its samples. With no `size`, any will do."""
    view = _view_of(out)
    if view.dtype != layout.dtype:
        raise TypeError(f"{layout.reason}, out must be {layout.dtype}, not {view.dtype}")
    first_side = len(rows) + len(layout.before)
    if size is None and view.ndim >= first_side + 2 and 0 not in view.shape[first_side:]:
        size = view.shape[first_side + 1], view.shape[first_side]
    wanted = rows + layout.shape(*(size or ("width", "height")))
    if size is None or view.shape != wanted:
        raise ValueError(f"out must be {_spelt(wanted)}, not {_spelt(view.shape)}")
    flags = view.flags
    if not flags.writeable:
        raise ValueError("out is read-only")
    if not (flags.c_contiguous and flags.aligned):
        raise ValueError("out must be contiguous and aligned, as a row of a new batch is")
    return view, size


class LibraryPixels:
    """Lets NumPy use the pixels where the library put them, and keep them alive."""

    def __init__(self, owner: object, address: int, shape: tuple[int, ...], depth: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape[:2] if shape[2] == 1 else shape,
            "typestr": f"=u{depth}",
        }
