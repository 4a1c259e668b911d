from collections.abc import Sequence
from typing import NewType

from ._arrays import Picture
from ._sources import Input

Context = NewType("Context", object)
Worker = NewType("Worker", object)
Convolver = NewType("Convolver", object)
LoadSettings = NewType("LoadSettings", object)
DeviceMemory = NewType("DeviceMemory", object)

VERSION: str
USUAL_PILLOW: int
USUAL_MAX_MEMORY: int
MAX_SIDE: int

class BadImageError(OSError): ...
class ScheduleError(RuntimeError): ...

def open_context(schedule: bytes, /) -> Context: ...
def new_worker(context: Context, threads: int, /) -> Worker: ...
def count_processors() -> int: ...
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

# The short side, the size to stretch to, the size to fit inside, buckets, crop and shrink_only.
SizeRules = tuple[
    int, tuple[int, int], tuple[int, int], list[tuple[int, int]], tuple[int, int], bool
]
# like, pillow, mask, ignore_index, filter, background, icc, rotate, exact, linear, salvage,
# max_pixels, max_memory and max_scans.
PixelRules = tuple[
    str | None, int, bool, int, str | None, str | None, int, int, int, bool, bool, int, int, int
]
# The means and the deviations.
Levels = tuple[Sequence[float], Sequence[float]]
# An input, a box and whether to flip.
Request = tuple[Input, tuple[int, int, int, int], bool]
# The pixels' owner, address, shape and bytes a sample.
Pixels = tuple[object, int, tuple[int, int, int], int]
# The original size, whether it was salvaged, and the notes.
Findings = tuple[tuple[int, int], bool, bytes]
# The original size and the notes.
Outcome = tuple[tuple[int, int], bytes]

def new_load_settings(
    sizes: SizeRules, pixels: PixelRules, levels: Levels | None, /
) -> LoadSettings: ...
def fixed_sample_size(settings: LoadSettings, /) -> tuple[int, int] | None: ...
def check_format(start: bytes, /) -> None: ...
def probe(settings: LoadSettings, input: Input, /) -> tuple[int, int, int, str]: ...
def prepare(
    worker: Worker, settings: LoadSettings, request: Request, /
) -> tuple[Pixels, Findings]: ...
def prepare_into(
    worker: Worker, settings: LoadSettings, request: Request, address: int, size: tuple[int, int], /
) -> Findings: ...
def prepare_batch(
    workers: list[Worker],
    settings: LoadSettings,
    requests: list[Request],
    address: int,
    size: tuple[int, int],
    stride: int,
    /,
) -> list[Outcome | None]: ...

# The file, its extension, its size, the original's size, and notes.
Coded = tuple[bytes, str, tuple[int, int], tuple[int, int], bytes]

def prepare_coded(
    worker: Worker, settings: LoadSettings, quality: int, file: bytes, format: str, /
) -> Coded: ...
def prepare_further(
    worker: Worker,
    settings: LoadSettings,
    quality: int,
    file: bytes,
    first: bytes,
    field: str,
    ignore_index: int,
    /,
) -> Coded: ...
def is_picture(field: str, file: bytes, /) -> bool: ...
def names_a_mask(field: str, /) -> bool: ...
def is_hidden_folder(name: str, /) -> bool: ...

# The format, the quality, progressive and lossless.
Coding = tuple[str, int, bool, bool]
# The size, the fit, enlarge, the gravity, the focus, whether padding is clear, and use_preview.
Framing = tuple[str, int, bool, str | None, tuple[float, float], bool, bool]

def encode(source: Picture, coding: Coding, /) -> bytes: ...
def thumbnail_pixels(
    worker: Worker, settings: LoadSettings, input: Input, framing: Framing, keep_16_bits: bool, /
) -> tuple[Pixels, Findings]: ...
def thumbnail_file(
    worker: Worker,
    settings: LoadSettings,
    input: Input,
    framing: Framing,
    coding: Coding,
    keep: str,
    keeps_profile: bool,
    /,
) -> tuple[bytes, Findings]: ...
def allocate_on_device(size: int, /) -> tuple[DeviceMemory, int]: ...
def upload(target: int, source: int, size: int, /) -> None: ...
def download(target: int, source: int, size: int, /) -> None: ...
def describe_tensor(
    capsule: object, /
) -> tuple[int, tuple[int, ...], tuple[int, ...], tuple[int, int, int]]: ...
def lend_tensor(
    memory: DeviceMemory, shape: tuple[int, ...], type_code: int, bits: int, versioned: bool, /
) -> object: ...
