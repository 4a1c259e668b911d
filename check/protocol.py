"""A peer's side of the conversation with hbbench or the hardware check. peer.h describes it."""

import ctypes
import os
import re
import struct
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

Image = TypeVar("Image")
Clock = Callable[[], float]
Loader = Callable[[list[bytes]], Iterable[Any]]

# The usual recipes for ImageNet, which apps/hbbench/photos/samples.c checks.
SHORT_SIDE, CROP_SIDE = 256, 224
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


_ARGUMENT_TYPES: dict[str, tuple[Callable[[str], object], ...]] = {
    "resize": (int, int, str),
    "blur": (float, str),
    "denoise": (float, int),
    "convolve": (int, _numbers),
}


class Crop(NamedTuple):
    size: tuple[int, int]
    box: tuple[int, int, int, int]
    filter: str
    quality: int


class Library(Protocol[Image]):
    """It also has some of the operations below, and only they are timed.

    resize(image, width, height, setting), with `resize_settings` if it has several ways
    blur(image, sigma, setting), with `blur_settings`
    denoise(image, strength), which takes block_bits too if the library has that setting
    convolve(image, rows, weights)
    thumbnail(path, side), which gives RGB of the size that `size_inside` says
    crop(path, crop), which gives RGB

    A library with `thumbnail_settings` is told which to use in its `thumbnail_setting`.

    Each returns an image, and must have done all its work by then. crop_file(source, target, crop)
    goes from file to file. Settings come in lists, each cheapest first. Four channels are straight
    RGBA, which a resize must premultiply. A library that keeps buffers between calls has
    release_scratch(), so that they count towards its memory.
    """

    def version(self) -> str: ...

    def from_bytes(self, pixels: bytes, width: int, height: int, channels: int) -> Image: ...

    def to_bytes(self, image: Image) -> bytes: ...


class Draw(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    is_flipped: bool


class Loaders(Protocol):
    """A library that turns JPEG files in memory into normalised tensors, on one thread."""

    version: str

    def loader(self, is_training: bool, seed: int) -> Loader:
        """Stands for RandomResizedCrop with a flip, or else for Resize with CenterCrop."""

    def draws(self, seed: int, count: int, width: int, height: int) -> list[Draw]:
        """The first is what a new training loader of that seed draws for a picture of that size."""

    def to_bytes(self, tensor: Any) -> bytes:
        """Gives float32, in three planes."""


def size_inside(width: int, height: int, side: int) -> tuple[int, int]:
    """Keeps the shape, rounds half up and never enlarges."""
    longest = max(width, height, side)
    width, height = ((2 * length * side + longest) // (2 * longest) for length in (width, height))
    return max(width, 1), max(height, 1)


def reply(line: object, data: bytes = b"") -> None:
    sys.stdout.buffer.write(f"{line}\n".encode() + data)
    sys.stdout.buffer.flush()


def reply_with_error(reason: object) -> None:
    reply(f"error: {reason}".splitlines()[0])


def requests(version: str) -> Iterator[str]:
    """Opens the conversation, and gives each request until standard input ends."""
    reply(version)
    for line in sys.stdin.buffer:
        yield os.fsdecode(line).removesuffix("\n")


def _seconds(work: Callable[[], object], clock: Clock) -> float:
    start = clock()
    work()
    return clock() - start


def _timed(work: Callable[[], Image], clock: Clock) -> tuple[Image, float]:
    start = clock()
    return work(), clock() - start


def _peak_resident_bytes() -> int:
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return 1024 * int(kibibytes)


def _added_memory(library: object, work: Callable[[], object]) -> int:
    # A first call may compile or page in code, which is not the cost of a call.
    work()
    if hasattr(library, "release_scratch"):
        library.release_scratch()
    ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))
    Path("/proc/self/clear_refs").write_text("5")  # The peak falls to what is resident now.
    before = _peak_resident_bytes()
    work()
    added = _peak_resident_bytes() - before
    # The heap settles again, so that later timing pays for no fresh pages.
    work()
    return max(added, 1)


def _work(library: object, image: Image, name: str, words: list[str]) -> Callable[[], Image]:
    arguments = [parse(word) for parse, word in zip(_ARGUMENT_TYPES[name], words)]
    return partial(getattr(library, name), image, *arguments)


def _crop_of(words: list[str], quality: int = 0) -> Crop:
    width, height, left, top, side = map(int, words[:-1])
    return Crop((width, height), (left, top, left + side, top + side), words[-1], quality)


def _crop_in_memory(library: Any, request: str) -> Any:
    _, *words, path = request.split(" ", 7)
    return library.crop(Path(path), _crop_of(words))


def _crops_in_memory(library: Any, request: str, clock: Clock) -> float:
    _, *words, folder = request.split(" ", 7)
    jobs = [partial(library.crop, path, _crop_of(words)) for path in sorted(Path(folder).iterdir())]
    return sum(_seconds(job, clock) for job in jobs)


def _crop_files(library: Any, request: str, clock: Clock) -> float:
    _, *words, extension, quality, folder = request.split(" ", 9)
    crop = _crop_of(words, int(quality))
    out = Path(folder).with_name("out")
    jobs = [(path, out / f"{path.stem}.{extension}") for path in sorted(Path(folder).iterdir())]
    return _seconds(lambda: [library.crop_file(*job, crop) for job in jobs], clock)


def _thumbnail_files(library: Any, request: str, clock: Clock) -> float:
    _, side, folder = request.split(" ", 2)
    jobs = [partial(library.thumbnail, path, int(side)) for path in sorted(Path(folder).iterdir())]
    return sum(_seconds(job, clock) for job in jobs)


def _thumbnail_file(library: Any, request: str) -> Any:
    _, side, path = request.split(" ", 2)
    return library.thumbnail(Path(path), int(side))


def _load(library: Library[Image], words: list[str]) -> Image:
    width, height, channels = map(int, words)
    pixels = sys.stdin.buffer.read(width * height * channels)
    return library.from_bytes(pixels, width, height, channels)


def _settings(library: object, operation: str) -> str:
    methods = getattr(library, f"{operation}_settings", [["default"]])
    return " ".join(map(",".join, methods))


def _reply_with_pixels(library: Library[Image], image: Image) -> None:
    pixels = library.to_bytes(image)
    reply(len(pixels), pixels)


def serve(library: Library[Image], clock: Clock = time.perf_counter) -> None:
    """Answers requests until standard input ends."""
    last_seconds = 0.0
    for request in requests(library.version()):
        command, *words = request.split()
        if command == "load":
            image = _load(library, words)
            reply("loaded")
        elif command.endswith("-settings"):
            reply(_settings(library, command.removesuffix("-settings")))
        elif command == "crop-files":
            reply(_crop_files(library, request, clock))
        elif command == "crop-in-memory":
            _reply_with_pixels(library, _crop_in_memory(library, request))
        elif command == "crops-in-memory":
            reply(_crops_in_memory(library, request, clock))
        elif command == "thumbnail-setting":
            vars(library)["thumbnail_setting"] = words[0]
            reply("set")
        elif command == "thumbnail-files":
            reply(_thumbnail_files(library, request, clock))
        elif command == "thumbnail-file":
            _reply_with_pixels(library, _thumbnail_file(library, request))
        elif command.startswith("time-"):
            work = _work(library, image, command.removeprefix("time-"), words[:-1])
            reply(min(_seconds(work, clock) for _ in range(int(words[-1]))))
        elif command.startswith("memory-"):
            work = _work(library, image, command.removeprefix("memory-"), words)
            reply(_added_memory(library, work))
        elif command == "last-time":
            reply(last_seconds)
        else:
            output, last_seconds = _timed(_work(library, image, command, words), clock)
            _reply_with_pixels(library, output)


def _tensor(library: Loaders, request: str) -> bytes:
    _, recipe, seed, path = request.split(" ", 3)
    load = library.loader(recipe == "training", int(seed))
    (tensor,) = load([Path(path).read_bytes()])
    return library.to_bytes(tensor)


def _draws(library: Loaders, request: str) -> bytes:
    draws = library.draws(*map(int, request.split()[1:]))
    return b"".join(struct.pack("5i", *draw) for draw in draws)


def _start_loader(library: Loaders, request: str, clock: Clock) -> Callable[[], float]:
    """Gives a turn, which returns the seconds for one sample. Each turn has new draws."""
    _, recipe, number, folder = request.split(" ", 3)
    paths, count = sorted(Path(folder).iterdir()), int(number)
    files = [paths[index * len(paths) // count].read_bytes() for index in range(count)]
    load = library.loader(recipe == "training", 0)
    deque(load(files[:1]), maxlen=0)  # A first call may build a pipeline.
    return lambda: _seconds(lambda: deque(load(files), maxlen=0), clock) / count


def serve_loaders(library: Loaders, clock: Clock = time.perf_counter) -> None:
    """Answers the requests of the training suite until standard input ends."""
    for request in requests(library.version):
        command = request.split()[0]
        if command == "start-loader":
            take_turn = _start_loader(library, request, clock)
            reply("started")
        elif command == "time-loader":
            reply(take_turn())
        else:
            data = {"draws": _draws, "tensor": _tensor}[command](library, request)
            reply(len(data), data)
