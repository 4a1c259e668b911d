# Denoising in overlapping DCT tiles. A first pass drops the coefficients below a threshold. Unless
# `fast` is set, its result then guides a Wiener filter. Each pass works out what it removes, which
# is taken from the input, so rounding in the products costs the picture none of its precision.
#
# Tile (a, b) starts at row `step` a and column `step` b. A column is written as b and a phase p, so
# that neighbouring tiles can lie side by side. Tiles of a row share their first and last products.

const channels = 3
const bits = 8
const fast = 0
const colours = channels - 1 + channels % 2
const white = (1 << bits) - 1
const size = 8 + 8 * fast  # of the first pass's tiles; the second's is 16
const step = 4 + 4 * fast
type sample = unsigned(bits)

input in: sample[height, width, channels]
input mix: f32[colours, colours]  # orthonormal, so the noise is as strong in each plane

input window1: f32[size]
input limit: f32[colours, size, size]  # the square of the threshold

input window2: f32[16]                 # it sums to one over the tiles
input noise: f32[colours, 16, 16]      # its variance

input overshoot: f32  # how far beyond black or white a clipped sample was, on average

# The output of denoise_coarse.hb, whose node (i, j) is at row 8 i - 8 and column 8 j - 8. Zeros
# leave the noise as the tables have it, and each tile's mean as it is.
input nodes: f32[colours, 2, node_rows, node_columns]

# The DCTs, by frequency and place. They are constants, so that the compiler sees their symmetries.
# cosine(i) is cos(i pi / 32), by the series for the sine of an angle within pi / 2 of 0.
angle(i) = f32(16 - min(i % 64, 64 - i % 64)) * (3.14159265 / 32)
square(i) = angle(i) * angle(i)
cosine(i) = angle(i) * (1.0 - square(i) / 6 * (1.0 - square(i) / 20 * (1.0 - square(i) / 42
    * (1.0 - square(i) / 72 * (1.0 - square(i) / 110)))))
wave(u, r) = select(u == 0, 0.25, 0.35355339 * cosine(u * (2 * r + 1)))
# They are 0 beyond their size, so that a matrix unit may lengthen its sums to whole steps.
dct2(u, r) = select(max(u, r) < 16, wave(u, r), 0.0)
dct1(u, r) = select(max(u, r) < size,
    select(size == 16, wave(u, r), 1.41421356 * wave(2 * u, r)), 0.0)
inverse1(r, u) = dct1(u, r)
inverse2(r, u) = dct2(u, r)

gain(c, a, b) = 1.0 + nodes(c, 0, a / (8 / step) + 1, b / (8 / step) + 1)
blotch_row(c, i, p, b) = f32(8 - (step * b + p) % 8) * nodes(c, 1, i + 1, b / (8 / step) + 1)
    + f32((step * b + p) % 8) * nodes(c, 1, i + 1, b / (8 / step) + 2)
blotch(c, y, p, b) = f32(8 - y % 8) / 64 * blotch_row(c, y / 8, p, b)
    + f32(y % 8) / 64 * blotch_row(c, y / 8 + 1, p, b)

mirrored(y, x, k) = in(clamp(min(max(y, -1 - y), 2 * height - 1 - y), 0, height - 1),
    clamp(min(max(x, -1 - x), 2 * width - 1 - x), 0, width - 1), k)
pixels(y, p, k, b) = mirrored(y, step * b + p, k)
# Clipped noise would move the mean towards grey.
unclipped(y, p, k, b) = select(f32(pixels(y, p, k, b)) == 0.0, -overshoot,
    select(f32(pixels(y, p, k, b)) == f32(white),
    f32(white) + overshoot, f32(pixels(y, p, k, b))))
plane(c, y, p, b) = sum(k < colours: mix(c, k) * (unclipped(y, p, k, b) - f32(1 << (bits - 1))))

down1(c, a, u, p, b) = sum(r < size: dct1(u, r) * plane(c, step * a + r, p, b))
spectrum1(c, a, u, v, b) = sum(s < size: dct1(v, s) * down1(c, a, u, s % step, b + s / step))
dropped1(c, a, u, v, b) = select(
    spectrum1(c, a, u, v, b) * spectrum1(c, a, u, v, b) < limit(c, u, v) * gain(c, a + 1, b + 1),
    spectrum1(c, a, u, v, b) + 1e-20, 0.0)  # so that 0 always means kept
# A tile that keeps few coefficients has little noise left, and counts for more.
kept(c, a, u, b) = sum(v < size: select(dropped1(c, a, u, v, b) == 0.0, 1, 0))
weight(c, a, b) = 1.0 / f32(sum(u < size: kept(c, a, u, b)))
blend(c, a, s, b) = window1(s) * weight(c, a, b)
back1(c, a, u, s, b) = sum(v < size: inverse1(s, v) * dropped1(c, a, u, v, b))
across1(c, a, u, p, b) =
    sum(k < 2: blend(c, a, p + step * k, b - k) * back1(c, a, u, p + step * k, b - k))
up1(c, a, r, p, b) = sum(u < size: inverse1(r, u) * across1(c, a, u, p, b))
share(c, a, p, b) = sum(k < 2: blend(c, a, p + step * k, b - k))
# A row of tiles hands on its rows of pixels and then their weights. As one stage, they let a
# schedule keep all that leads up to them for only a few tiles at a time.
strip(c, a, r, p, b) = select(r < size, up1(c, a, r, p, b), share(c, a, p, b))
removed1(c, y, p, b) =
    sum(k < 2: window1(y % step + step * k) * strip(c, y / step - k, y % step + step * k, p, b))
    / sum(k < 2: window1(y % step + step * k) * strip(c, y / step - k, size, p, b))

# e is 0 for the noisy plane, and 1 for the first pass's result.
pair(c, y, e, p, b) = plane(c, y, p, b) - f32(e) * removed1(c, y, p, b)
down2(c, a, u, e, p, b) = sum(r < 16: dct2(u, r) * pair(c, step * a + r, e, p, b))
spectrum2(c, a, u, e, v, b) =
    sum(s < 16: dct2(v, s) * down2(c, a, u, e, s % step, b + s / step))
variance(c, a, u, v, b) = noise(c, u, v) * gain(c, a + 2, b + 2)
noisiness(c, a, u, v, b) = variance(c, a, u, v, b) / (
    spectrum2(c, a, u, 1, v, b) * spectrum2(c, a, u, 1, v, b) + (variance(c, a, u, v, b) + 1e-20))
dropped2(c, a, u, v, b) = spectrum2(c, a, u, 0, v, b) * noisiness(c, a, u, v, b)
back2(c, a, u, s, b) = sum(v < 16: inverse2(s, v) * dropped2(c, a, u, v, b))
across2(c, a, u, p, b) =
    sum(k < 16 / step: window2(p + step * k) * back2(c, a, u, p + step * k, b - k))
up2(c, a, r, p, b) = sum(u < 16: inverse2(r, u) * across2(c, a, u, p, b))
removed2(c, y, p, b) = sum(k < 16 / step:
    window2(y % step + step * k) * up2(c, y / step - k, y % step + step * k, p, b))

removed(c, y, p, b) = select(fast == 0, removed2(c, y, p, b), removed1(c, y, p, b))
    + blotch(c, y, p, b)
mean(y, p, k, b) = unclipped(y, p, k, b) - sum(c < colours: mix(c, k) * removed(c, y, p, b))

cleaned(y, p, k, b) = select(k < colours,
    sample(clamp(i32(mean(y, p, k, b) + 0.5), 0, white)), pixels(y, p, k, b))
output out(y < height, x < width, k < channels) = cleaned(y, x % step, k, x / step)
