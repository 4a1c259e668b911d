"""A job of the Ray stage that stops while its shards are moved into place. Ray is not started."""

import pytest

pytest.importorskip("ray", reason="Ray is not installed")
from hbimage.ray._output import Output, StagedFile, stage_file
from hbimage.ray._storage import Folder


@pytest.fixture
def half_moved(tmp_path):
    output = Output(Folder.at(tmp_path, None))
    output.open()
    output.pieces.write("piece", [b"work"])
    files = {"00000.tar": stage_file(output.staged, [b"ours"]), "00001.tar": StagedFile("gone", "")}
    with pytest.raises(FileNotFoundError):
        output.publish(files)
    assert (tmp_path / "00000.tar").read_bytes() == b"ours"
    return output


def test_the_next_job_takes_back_a_part_of_a_dataset_and_keeps_the_work(half_moved, tmp_path):
    half_moved.open()
    assert not list(tmp_path.glob("*.tar"))
    assert half_moved.pieces.names() == ["piece"]


@pytest.mark.parametrize("name", ["00000.tar", "00001.tar", "other.tar"])
def test_the_next_job_removes_nothing_if_a_file_is_not_as_it_was_left(half_moved, tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(FileExistsError, match=name):
        half_moved.open()
    assert (tmp_path / name).read_bytes() == b"mine"
    assert (tmp_path / "00000.tar").exists()


def test_a_file_that_comes_during_the_job_is_not_replaced(tmp_path):
    output = Output(Folder.at(tmp_path, None))
    output.open()
    (tmp_path / "00000.tar").write_bytes(b"mine")
    with pytest.raises(FileExistsError):
        output.publish({"00000.tar": stage_file(output.staged, [b"ours"])})
    assert (tmp_path / "00000.tar").read_bytes() == b"mine"
