import numpy as np
import pytest

import hbimage

KERNEL = np.random.default_rng(1).normal(1 / 12, 0.1, (3, 4))


def correlated(array, kernel):
    rows, columns = kernel.shape
    before = [(size // 2, size - 1 - size // 2) for size in kernel.shape]
    padded = np.pad(array.astype(float), before + [(0, 0)] * (array.ndim - 2), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (rows, columns), axis=(0, 1))
    return (windows * kernel).sum(axis=(-2, -1))


def noise(*shape):
    return np.random.default_rng(2).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("general", [False, True])
def test_each_channel_is_within_a_level(general):
    array = noise(21, 70, 3)[::-1]
    result = hbimage.convolve(array, KERNEL, general=general)
    assert result.dtype == np.uint8
    assert np.abs(result - correlated(array, KERNEL).clip(0, 255)).max() <= 1


def test_floats_are_not_clipped_and_a_list_is_one_row():
    array = noise(9, 30).astype(np.float32)
    result = hbimage.convolve(array, [-1, 0, 1])
    assert result.dtype == np.float32
    assert np.array_equal(result, correlated(array, np.array([[-1, 0, 1]])))


def test_16_bits_in_either_byte_order():
    array = np.random.default_rng(3).integers(0, 65536, (9, 30), np.uint16)
    for form in array, array.astype(">u2"):
        result = hbimage.convolve(form, KERNEL)
        assert result.dtype == np.uint16
        assert np.abs(result - correlated(array, KERNEL).clip(0, 65535)).max() <= 1


def test_a_kernel_that_is_changed_in_place_or_transposed_is_a_new_kernel():
    array, kernel = noise(9, 11), np.float32([[1, 0]])
    for weights in [1, 0], [0.25, 0.75]:
        kernel[:] = weights
        for view in kernel, kernel.T:
            result = hbimage.convolve(array, view, general=True)
            assert np.abs(result - correlated(array, view)).max() <= 0.5


def test_a_blurred_logo_keeps_its_colour_and_gets_a_soft_edge():
    logo = np.zeros((20, 20, 4), np.uint8)
    logo[5:15, 5:15] = 200, 100, 50, 255
    kernel = np.full((5, 5), 1 / 25)
    result = hbimage.convolve(logo, kernel, general=True)
    assert np.abs(result[..., 3] - correlated(logo[..., 3], kernel)).max() <= 0.51
    assert np.all(result[result[..., 3] > 0][:, :3] == (200, 100, 50))


def test_compiling_is_logged(caplog, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with caplog.at_level("INFO", "hbimage"):
        for _ in range(2):
            hbimage.convolve(noise(9, 11), [0.125, 0, 0, 0, 0.875])
    assert caplog.text.count("compiling code for this kernel") == 1


def test_falling_back_for_lack_of_a_compiler_is_a_warning(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HB_CC", "no-such-compiler")
    array, kernel = noise(9, 11), np.array([[0.375, 0, 0, 0, 0.625]])
    with pytest.warns(RuntimeWarning, match="using the general code instead.*no-such-compiler"):
        result = hbimage.convolve(array, kernel)
    assert np.abs(result - correlated(array, kernel)).max() <= 1


@pytest.mark.filterwarnings("error")
def test_falling_back_where_compiling_cannot_pay_is_only_logged(caplog):
    row = np.random.default_rng(4).random(256) / 128
    with caplog.at_level("INFO", "hbimage"):
        hbimage.convolve(noise(9, 11), row, schedule="portable")
    assert "using the general code" in caplog.text


def test_float64_is_refused_with_the_types_that_are_taken():
    with pytest.raises(TypeError, match="uint8, uint16 or float32, not float64"):
        hbimage.convolve(np.ones((4, 4)), [1])


def test_convolve_halves_and_doubles():
    array = noise(9, 11)
    assert np.array_equal(hbimage.convolve(array, [[1]], down=2, general=True), array[::2, ::2])
    doubled = hbimage.convolve(array, np.ones((2, 2)), up=2, general=True)
    assert np.array_equal(doubled, array.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        (np.ones((65, 2)), {}, "65 rows of 2"),
        (np.ones((2, 2, 2)), {}, "two dimensions"),
        ([], {}, "1 rows of 0"),
        ([[np.nan]], {}, "row 1, column 1"),
        ([[1]], {"down": 3}, "1 or 2"),
        ([[1]], {"down": 2, "up": 2}, "both halve and double"),
        ([[1]], {"tolerance": 0}, "at least 0.5"),
    ],
)
def test_convolve_refuses_bad_arguments(kernel, options, message):
    with pytest.raises(ValueError, match=message):
        hbimage.convolve(noise(4, 4), kernel, **options)
