"""Stands in for encoders_peer.py, and has hbthumb do the encoding.

Usage: fake_encoders.py HBTHUMB SHIFT

Its quality is SHIFT above hbthumb's. It refuses GIF, and for any other format that hbthumb cannot
write it gives a PNG under that name.
"""

import subprocess
import sys
from pathlib import Path

from protocol import reply, reply_with_error, requests

hbthumb, shift = sys.argv[1], int(sys.argv[2])


def encoded(netpbm: bytes, way: str, quality: int, extension: str) -> bytes:
    is_written = extension in ("jpg", "webp", "avif")
    options = ["--size=4096", f"--format={extension if is_written else 'png'}"]
    if way in ("progressive", "lossless"):
        options.append(f"--{way}")
    if is_written and quality:
        options.append(f"--quality={min(quality + shift, 100)}")
    return subprocess.check_output([hbthumb, "-", "-o-", *options], input=netpbm)


for request in requests("fake 1.0"):
    command, *words = request.split(" ", 3)
    if command == "load":
        width, height, channels = map(int, words)
        netpbm = b"P6 %d %d 255\n" % (width, height)
        netpbm += sys.stdin.buffer.read(width * height * channels)
        reply("loaded")
    elif words[2].endswith(".gif"):
        reply_with_error("it has no palette")
    else:
        path = Path(words[2])
        path.write_bytes(encoded(netpbm, words[0], int(words[1]), path.suffix[1:]))
        reply(1)
