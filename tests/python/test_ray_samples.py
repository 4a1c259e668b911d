"""The Ray stage finds hbprep's samples, fields and labels. No instance of Ray is started."""

import tarfile

import pytest
from support import file_of, photo, run_app

pytest.importorskip("ray", reason="Ray is not installed")
from hbimage.ray._samples import find_samples

COPIES = "a.jpg a.flip.jpg a.seg.png a.normal.png b.png b.flip.png b.mask.png"
CASES = {
    "copies": (COPIES, {}, None, ["normal.png seg.png", "", "", "mask.png"]),
    "chosen": (COPIES, {}, ["flip.jpg", "seg.png"], ["flip.jpg seg.png", "", "", ""]),
    "captioned": ("a.jpg a.doe.png", {"a.doe.txt": "one"}, None, ["", "txt"]),
    "in_a_row": ("a.jpg a.doe.png", {"metadata.csv": "file_name\na.doe.png"}, None, ["", "json"]),
    "some_labels": (
        "cat/a.jpg dog/a.jpg",
        {"metadata.csv": "file_name,label\ncat/a.jpg,7"},
        None,
        ["7 json", ""],
    ),
    "names_above": (
        "train/a.jpg train/b.jpg test/c.jpg",
        {"../metadata.csv": "file_name,label\nin/train/a.jpg,dog\nin/train/b.jpg,5\nz.jpg,cat"},
        None,
        ["2 json", "0 json", ""],
    ),
}


def described(sample):
    labels = [it["contents"].decode() for it in sample.sources if it["field"] == "cls"]
    labels = labels or ([] if sample.label is None else [str(sample.label)])
    return " ".join(sorted(labels + [it["field"] for it in sample.sources if it["field"] != "cls"]))


def samples_in(shard):
    fields = {}
    with tarfile.open(shard) as tar:
        for member in tar:
            key, field = member.name.split(".", 1)
            shown = tar.extractfile(member).read().decode() if field == "cls" else field
            fields.setdefault(key, []).extend([] if field == "jpg" else [shown])
    return [" ".join(sorted(each)) for each in fields.values()]


@pytest.mark.parametrize("case", CASES)
def test_samples_are_those_of_hbprep(tmp_path, case):
    pictures, texts, chosen, expected = CASES[case]
    root = tmp_path / "in"
    for path in map(root.joinpath, pictures.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file_of(photo(16, 16), "PNG" if path.suffix == ".png" else "JPEG"))
    for name, text in texts.items():
        (root / name).write_text(text)
    options = ["--companions", ",".join(chosen)] if chosen else []
    run_app("hbprep", root, "-o", tmp_path / "out", "--to", "webdataset", *options)
    found = [described(sample) for sample in find_samples(root, chosen, hidden=False)]
    assert sorted(found) == sorted(expected)
    assert found == samples_in(tmp_path / "out/00000.tar")
