"""A small data set with what real ones have: classes, captions, odd names and bad files."""

import os

from PIL import Image
from support import file_of, photo

BAD_FILES = ["cat/cut.jpg", "dog/empty.png", "dog/gone.jpg", "dog/moving.gif"]
GOOD_COUNT = 24


def make_collection(folder):
    jpeg = file_of(photo(300, 260), "JPEG")
    files = {
        f"{label}/{seed}.{format}": file_of(photo(290 + 7 * seed, 350 - 9 * seed, seed), format)
        for label, seeds in (("cat", range(6)), ("cat-2", range(6, 9)), ("dog", range(9, 15)))
        for seed, format in zip(seeds, ["jpeg", "png", "webp"] * 2)
    }
    files |= dict.fromkeys(["Zebra/a.b.JPG", "cat/deep/er.jpg", "dog/no-extension"], jpeg)
    files |= dict.fromkeys([os.fsdecode(b"dog/caf\xe9.jpg"), "dog/\u72ac.jpg", "dog/x.jpg"], jpeg)
    files |= {
        "cat/0.txt": "un chat tigr\xe9\r\n".encode(),
        "cat/0.json": b'{ "spacing":  "kept" }',
        "Zebra/a.b.txt": b"ends in zeros\0\0",
        "cat/1.txt": b"",
        "cat/cut.jpg": jpeg[:2000],
        "cat/cut.txt": b"goes with its image",
        "dog/empty.png": b"",
        "dog/moving.gif": b"GIF89a....",
        "dog/._x.jpg": b"\0\5\26\7 from macOS",
        "dog/notes.md": b"not an image",
        "unlabelled.jpg": jpeg,
        "dog/.hbimage-unfinished.jpg": jpeg,
        "dog/thumbs/.hbimage-outputs": b"hbimage output folder, version 1\n",
        "dog/thumbs/x.jpg": jpeg,
        "all/shards/.hbimage-outputs": b"hbimage output folder, version 1\n",
        "cat/0.xmp": b"where it was taken",
        "cat/0.seg.png": file_of(Image.fromarray(photo(145, 175)).quantize(5), "PNG"),
        "cat/0.seg.json": b"{}",
        "cat/1.mask.png": file_of(photo(297, 341), "PNG"),
        "dog/x.flip.jpg": jpeg,
        "cat/2.webp.txt": b"after the whole name",
        "cat/2.caption": b"another",
        "cat/4.cls": b"17\n",
        "metadata.jsonl": b'{"file_name": "cat/5.webp", "text": "of a row"}\n',
        "dog/metadata.csv": b'file_name;text\nx.jpg;"one; two"\nx.jpg;three\n',
        ".ipynb_checkpoints/x.jpg": jpeg,
        "dog/@eaDir/x.jpg/thumb.jpg": jpeg,
        "bird/README": b"a class with no images",
    }
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    (folder / "dog/gone.jpg").symlink_to("nowhere")
    (folder / "dog/circle").symlink_to(".")
    (folder / "dog/linked").symlink_to("../cat/deep")
    os.mkfifo(folder / "dog/pipe.jpg")
    return folder
