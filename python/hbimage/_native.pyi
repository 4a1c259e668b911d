from collections.abc import Sequence
from typing import NewType

from ._arrays import Picture

Context = NewType("Context", object)
Worker = NewType("Worker", object)
Convolver = NewType("Convolver", object)
LoadSettings = NewType("LoadSettings", object)
DeviceMemory = NewType("DeviceMemory", object)

VERSION: str
USUAL_PILLOW: int
SIGNATURE_SIZE: int

class BadImageError(OSError): ...
class ScheduleError(RuntimeError): ...

def open_context(schedule: bytes, /) -> Context: ...
def new_worker(context: Context, threads: int, /) -> Worker: ...
def list_schedules() -> dict[str, str | None]: ...
def parse_pillow_release(text: str, /) -> int: ...
def resize(
    worker: Worker,
    source: Picture,
    target: Picture,
    filter: str,
    like: str | None,
    pillow: int,
    /,
) -> None: ...
def gaussian_blur(worker: Worker, source: Picture, target: Picture, sigma: float, /) -> None: ...
def estimate_noise(
    worker: Worker, source: Picture, /
) -> tuple[float, float, float, float, bytes]: ...
def denoise(
    worker: Worker,
    source: Picture,
    target: Picture,
    sigma: float,
    measured: bytes | None,
    strength: float,
    fast: bool,
    /,
) -> None: ...
def normalise(
    worker: Worker,
    source: Picture,
    planes: int,
    mean: Sequence[float],
    deviation: Sequence[float],
    /,
) -> None: ...
def new_convolver(
    worker: Worker,
    weights: int,
    rows: int,
    columns: int,
    halves: bool,
    doubles: bool,
    tolerance: float,
    is_general: bool,
    /,
) -> Convolver: ...
def convolve(
    worker: Worker, convolver: Convolver, source: Picture, target: Picture, floats: bool, /
) -> tuple[bytes, bool]: ...
def filter_signals(
    worker: Worker,
    sections: int,
    section_count: int,
    source: int,
    target: int,
    channels: int,
    frames: int,
    is_f64: bool,
    /,
) -> None: ...
def new_load_settings(
    *,
    like: str | None,
    pillow: int,
    short_side: int,
    size: tuple[int, int],
    buckets: list[tuple[int, int]],
    crop: tuple[int, int],
    mask: bool,
    filter: str | None,
    background: str | None,
    profile: int,
    rotate: int,
    exact: int,
    linear: bool,
    salvage: bool,
    max_pixels: int,
    max_memory: int,
    max_scans: int,
) -> LoadSettings: ...

# The pixels' owner, address, shape and bytes a sample; the original size, salvaged, and the notes.
Prepared = tuple[object, int, tuple[int, int, int], int, tuple[int, int], bool, bytes]

def prepare_bytes(
    worker: Worker, settings: LoadSettings, address: int, size: int, /
) -> Prepared: ...
def prepare_file(worker: Worker, settings: LoadSettings, descriptor: int, /) -> Prepared: ...
def prepare_encoded(
    worker: Worker,
    settings: LoadSettings,
    file: bytes,
    first: bytes | None,
    format: str,
    quality: int,
    /,
) -> tuple[bytes, int, int, bytes]: ...
def encode(source: Picture, format: str, quality: int, /) -> bytes: ...
def is_named_like_image(path: bytes, /) -> bool: ...
def starts_like_image(signature: bytes, /) -> bool: ...
def allocate_on_device(size: int, /) -> tuple[DeviceMemory, int]: ...
def upload(target: int, source: int, size: int, /) -> None: ...
def download(target: int, source: int, size: int, /) -> None: ...
def describe_tensor(
    capsule: object, /
) -> tuple[int, tuple[int, ...], tuple[int, ...], tuple[int, int, int]]: ...
def lend_tensor(
    memory: DeviceMemory, shape: tuple[int, ...], type_code: int, bits: int, versioned: bool, /
) -> object: ...
