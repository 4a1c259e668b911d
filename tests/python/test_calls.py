"""Each call against an app or a model in float64."""

import pickle

import numpy as np
import pytest
from support import ROOT, assert_same, file_of, noise, photo, pixels_of, run_app

import hbimage

SOS = [[0.02, 0.04, 0.02, 1, -1.56, 0.64], [2, -4, 2, 2, -3.6, 1.7]]


def through_app(tmp_path, array, app, *options):
    (tmp_path / "in.png").write_bytes(file_of(array, "PNG"))
    run_app(app, tmp_path / "in.png", "-o", tmp_path / "out.png", *options)
    return pixels_of((tmp_path / "out.png").read_bytes())


@pytest.mark.parametrize(
    "array",
    [noise(50, 70), noise(50, 70, 3), noise(50, 70, dtype="u2")],
    ids=lambda array: f"{array.shape}-{array.dtype}",
)
def test_resize_equals_hbthumb(tmp_path, array):
    assert_same(
        hbimage.resize(array, (31, 22)), through_app(tmp_path, array, "hbthumb", "-s31x22!")
    )


@pytest.mark.parametrize("channels", [2, 4])
def test_resize_of_solid_and_faint_alpha_equals_hbthumb(tmp_path, channels):
    array = noise(50, 70, channels)
    array[:, 30:, -1] //= 64
    theirs = through_app(tmp_path, array, "hbthumb", "-s31x22!")
    assert_same(hbimage.resize(array, (31, 22)), theirs)


def test_resize_keeps_the_colour_of_a_veil():
    veil = np.full((50, 70, 4), (201, 77, 3, 1), np.uint8)
    assert_same(hbimage.resize(veil, (31, 22)), veil[:22, :31])


def test_blur_equals_hbiir(tmp_path):
    array = photo(70, 50)
    expected = through_app(tmp_path, array, "hbiir", "--gaussian", 2.5)
    assert_same(hbimage.gaussian_blur(array, 2.5), expected)
    with pytest.raises(ValueError, match="sigma"):
        hbimage.gaussian_blur(array, float("nan"))


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({}, []),
        ({"sigma": 12}, ["--sigma", 12]),
        ({"fast": True}, ["--fast"]),
        ({"strength": 0.6}, ["--strength", 0.6]),
        ({"strength": 0}, ["--strength", 0]),
    ],
)
def test_denoise_equals_hbdenoise(tmp_path, arguments, options):
    array = pixels_of((ROOT / "images/camera-noise.jpg").read_bytes())
    expected = through_app(tmp_path, array, "hbdenoise", *options)
    assert_same(hbimage.denoise(array, **arguments), expected)


def test_estimate_noise_finds_the_sigma():
    array = np.random.default_rng(0).normal(128, 10, (200, 200, 3)).round().astype(np.uint8)
    assert hbimage.estimate_noise(array) == pytest.approx(10, abs=1)


def test_measured_noise_serves_as_a_sigma_even_in_another_process():
    array = pixels_of((ROOT / "images/camera-noise.jpg").read_bytes())
    found = pickle.loads(pickle.dumps(hbimage.estimate_noise(array)))
    assert found.luma > 2 and found.chroma > 2 and found.grain > 1.2
    assert_same(hbimage.denoise(array, found), hbimage.denoise(array))
    assert not np.array_equal(hbimage.denoise(array, float(found)), hbimage.denoise(array))


@pytest.mark.parametrize("bad", [{"sigma": -1}, {"strength": -1}, {"strength": float("nan")}])
def test_denoise_refuses_a_bad_amount(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        hbimage.denoise(noise(20, 20, 3), **bad)


@pytest.mark.parametrize("strength", [0, 1])
@pytest.mark.parametrize("sigma", [-5, 256, float("nan"), "x", hbimage.Noise(-1)])
def test_denoise_refuses_a_bad_sigma_at_any_strength(sigma, strength):
    with pytest.raises(TypeError if sigma == "x" else ValueError, match="sigma"):
        hbimage.denoise(noise(20, 20, 3), sigma, strength=strength)


def test_a_noise_made_from_a_number_is_white():
    array = np.random.default_rng(0).normal(128, 10, (200, 200, 3)).round().astype(np.uint8)
    made, found = hbimage.Noise(10), hbimage.estimate_noise(array)
    for name in "luma", "chroma", "grain":
        assert getattr(made, name) == pytest.approx(getattr(found, name), rel=0.15)
    assert_same(hbimage.denoise(array, made), hbimage.denoise(array, 10))


def test_normalise_matches_its_formula():
    array, mean, std = noise(20, 30, 3), np.array([0.485, 0.456, 0.406]), [0.229, 0.224, 0.225]
    planes = hbimage.normalise(array, mean, std)
    assert planes.dtype == np.float32
    np.testing.assert_allclose(planes, ((array / 255 - mean) / std).transpose(2, 0, 1), atol=1e-6)
    for bad in {"std": (1, 0, 1)}, {"mean": (1, 2)}:
        with pytest.raises(ValueError, match=r"mean|deviation"):
            hbimage.normalise(array, **bad)


def test_encode_makes_files_that_pillow_reads():
    array = photo(60, 40)
    for format in "png", "bmp":
        assert_same(pixels_of(hbimage.encode(array, format)), array)
    for format in "jpg", "webp":
        rough, fine = (pixels_of(hbimage.encode(array, format, quality)) for quality in (10, 95))
        assert abs(fine - array.astype(int)).mean() < abs(rough - array.astype(int)).mean() < 20
    for bad, message in (["gif"], "GIF"), (["jpg", 0], "quality"):
        with pytest.raises(ValueError, match=message):
            hbimage.encode(array, *bad)


def filtered_in_float64(sos, signal):
    for section in np.array(sos, np.float64):
        b0, b1, b2, _, a1, a2 = section / section[3]
        source, signal, first, second = signal, np.empty(signal.shape), 0, 0
        for t in range(signal.shape[-1]):
            x = source[..., t]
            signal[..., t] = y = b0 * x + first
            first, second = b1 * x - a1 * y + second, b2 * x - a2 * y
    return signal


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-13)])
@pytest.mark.parametrize("shape", [(5000,), (1,), (2, 3, 700), (2100, 9), (3, 0), (0, 3)])
def test_sosfilt_matches_float64(shape, dtype, tolerance):
    signal = np.random.default_rng(0).normal(size=shape).astype(dtype)
    filtered = hbimage.sosfilt(SOS, signal)
    assert (filtered.dtype, filtered.shape) == (dtype, shape)
    expected = filtered_in_float64(SOS, signal.astype(np.float64))
    np.testing.assert_allclose(filtered, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("dtype", "offset", "result"),
    [(np.int16, 30000, np.float32), (np.int32, 2**30, np.float64), (np.uint64, 2**50, np.float64)],
)
def test_sosfilt_keeps_every_digit_of_integers(dtype, offset, result):
    signal = (offset + np.arange(1000) % 7).astype(dtype)
    differences = hbimage.sosfilt([1, -1, 0, 1, 0, 0], signal)
    assert differences.dtype == result
    np.testing.assert_array_equal(differences[1:], np.diff(signal.astype(np.int64)))


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_sosfilt_along_an_axis(axis):
    signal = np.random.default_rng(0).normal(size=(40, 30, 3))
    expected = filtered_in_float64(SOS, signal.swapaxes(axis, -1)).swapaxes(axis, -1)
    np.testing.assert_allclose(hbimage.sosfilt(SOS, signal, axis), expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("sos", "signal", "exception", "message"),
    [
        ([1, 0, 0, 1, -2.5, 1], [1.0], ValueError, "pole"),
        ([1, 0, 0, 1, 0], [1.0], ValueError, "rows of"),
        (SOS, [1.0, np.nan], ValueError, "finite"),
        ([9, 0, 0, 1, 0, 0], np.float32([1e38]), ValueError, "beyond the range of float32"),
        ([9, 0, 0, 1, 0, 0], [1e308], ValueError, "beyond the range of float64"),
        (SOS, [1j], TypeError, "real"),
        (SOS, 1.0, ValueError, "axis"),
    ],
)
def test_sosfilt_refuses_bad_arguments(sos, signal, exception, message):
    with pytest.raises(exception, match=message):
        hbimage.sosfilt(sos, signal)
