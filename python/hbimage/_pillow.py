"""Which release of Pillow to match. Some changed the order of the passes, and so the bytes."""

from __future__ import annotations

from functools import cache

from . import _native


@cache
def _installed_release() -> int:
    from importlib import metadata  # slow to import, and needed only here

    for distribution in ("Pillow-SIMD", "Pillow"):  # the first is installed over the second
        try:
            return _native.parse_pillow_release(metadata.version(distribution))
        except (metadata.PackageNotFoundError, ValueError):
            continue
    return _native.USUAL_PILLOW


def pillow_release(pillow: str | None, like: str | None) -> int:
    if pillow is not None and not like:
        raise ValueError("pillow= needs a like= such as 'pillow' or 'torchvision'")
    if pillow is not None:
        return _native.parse_pillow_release(pillow)
    return _installed_release() if like else _native.USUAL_PILLOW
