"""PyTorch on the GPU, as a peer of the hardware check. Its argument is the name of a workload, and
it answers `time-case SIZE...` with the seconds of one call. check/workloads explains the sizes.

Every choice favours PyTorch. The pixels are already floats on the device, in whichever type and
layout is fastest. The calls are replayed from a graph, so that Python's time is left out.
"""

import math
import signal
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[3] / "check"))

from protocol import reply, reply_with_error, requests

# As in contender.c, the copies of the input are too many for the GPU's cache.
MOST_COPIES = 16
BEYOND_CACHE_BYTES = 256 << 20
ROUNDS = 11
TIME_LIMIT_SECONDS = 90

Operation = Callable[[Any], Any]


def seconds_per_call(torch: Any, image: Any, operation: Operation) -> float:
    count = min(MOST_COPIES, 1 + BEYOND_CACHE_BYTES // image.nbytes)
    copies = [image.clone() for _ in range(count)]

    def run_all() -> None:
        for copy in copies:
            operation(copy)

    run_all()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run_all()

    def replay() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000 / count

    return statistics.median(replay() for _ in range(ROUNDS))


def best_seconds(torch: Any, image: Any, operation_for: Callable[[Any], Operation]) -> float:
    """`operation_for` is given the type of the pixels."""
    return min(
        seconds_per_call(torch, image.to(dtype, memory_format=layout), operation_for(dtype))
        for dtype in (torch.float32, torch.float16)
        for layout in (torch.contiguous_format, torch.channels_last)
    )


def time_resize(torch: Any, sizes: list[int]) -> float:
    """It is bicubic, with fewer taps than Lanczos 3."""
    width, height, out_width, out_height, channels = sizes[:5]
    resize = partial(
        torch.nn.functional.interpolate,
        size=(out_height, out_width),
        mode="bicubic",
        antialias=True,
    )
    image = torch.rand(1, channels, height, width, device="cuda")
    return best_seconds(torch, image, lambda _: resize)


def gaussian_taps(sigma: int) -> list[float]:
    taps = [math.exp(-0.5 * (i / sigma) ** 2) for i in range(-3 * sigma, 3 * sigma + 1)]
    return [tap / sum(taps) for tap in taps]


def time_gaussian(torch: Any, sizes: list[int]) -> float:
    """Its taps end at 3 sigma, and its edges are merely zero."""
    width, height, sigma = sizes[:3]
    conv2d = torch.nn.functional.conv2d

    def blur_for(dtype: Any) -> Operation:
        taps = torch.tensor(3 * gaussian_taps(sigma), dtype=dtype, device="cuda")
        column, row = taps.view(3, 1, -1, 1), taps.view(3, 1, 1, -1)

        def blur(image: Any) -> Any:
            tall = conv2d(image, column, padding="same", groups=3)
            return conv2d(tall, row, padding="same", groups=3)

        return blur

    return best_seconds(torch, torch.rand(1, 3, height, width, device="cuda"), blur_for)


def time_convolution(torch: Any, sizes: list[int]) -> float:
    """It has one channel, and its edges are merely zero."""
    width, height, side, down, up = sizes[:5]
    functional = torch.nn.functional
    convolve = functional.conv_transpose2d if up > 1 else functional.conv2d

    def convolution_for(dtype: Any) -> Operation:
        weights = torch.rand(1, 1, side, side, device="cuda").to(dtype)
        return lambda image: convolve(image, weights, stride=down * up, padding=side // 2)

    return best_seconds(torch, torch.rand(1, 1, height, width, device="cuda"), convolution_for)


def time_conv_layer(torch: Any, sizes: list[int]) -> float:
    """It takes cuDNN's fastest algorithm."""
    batch, width, height, channels = sizes[:4]
    torch.backends.cudnn.benchmark = True

    def layer_for(dtype: Any) -> Operation:
        weights = torch.rand(channels, channels, 3, 3, device="cuda").to(dtype)
        bias = torch.rand(channels, device="cuda").to(dtype)
        return lambda images: torch.nn.functional.conv2d(images, weights, bias=bias).relu_()

    images = torch.rand(batch, channels, height + 2, width + 2, device="cuda")
    return best_seconds(torch, images, layer_for)


def time_attention(torch: Any, sizes: list[int]) -> float:
    """It is fused: unlike the pipeline, it never stores the scores."""
    heads, depth = 1, 64
    batch, length, *_ = sizes

    def attend(stacked: Any) -> Any:
        queries, keys, values = stacked.unbind()
        return torch.nn.functional.scaled_dot_product_attention(queries, keys, values)

    inputs = torch.rand(3, batch, heads, length, depth, device="cuda")
    return min(
        seconds_per_call(torch, inputs.to(dtype), attend)
        for dtype in (torch.float32, torch.float16)
    )


METHODS = {
    "resize": ("antialiased bicubic interpolate", time_resize),
    "gaussian": ("separable conv2d", time_gaussian),
    "convolve": ("conv2d or conv_transpose2d", time_convolution),
    "downsample": ("conv2d or conv_transpose2d", time_convolution),
    "upsample": ("conv2d or conv_transpose2d", time_convolution),
    "conv-layer": ("conv2d and relu_", time_conv_layer),
    "attention": ("scaled_dot_product_attention", time_attention),
}


def serve_workload(workload: str) -> None:
    import torch

    if not torch.cuda.is_available():
        raise RuntimeError(f"PyTorch {torch.__version__} finds no GPU")
    method, time_case = METHODS[workload]
    for request in requests(f"PyTorch {torch.__version__}, {method}"):
        reply(time_case(torch, [int(size) for size in request.split()[1:]]))


if __name__ == "__main__":
    signal.alarm(TIME_LIMIT_SECONDS)
    try:
        serve_workload(sys.argv[1])
    except Exception as error:
        reply_with_error(error)
