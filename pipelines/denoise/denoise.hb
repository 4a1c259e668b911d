# Denoising in overlapping DCT tiles. A first pass drops the coefficients below a threshold. Unless
# `fast` is set, its result then guides a Wiener filter. Each pass works out what it removes, which
# is taken from the input, so rounding in the products costs the picture none of its precision.
#
# Tile (a, b) starts at row `step` a and column `step` b. A column is written as b and a phase p, so
# that neighbouring tiles lie side by side. Tiles of a row share their first and last products.

const channels = 3
const bits = 8
const fast = 0
const colours = channels - 1 + channels % 2
const white = (1 << bits) - 1
const size = 8 + 8 * fast  # of the first pass's tiles; the second's is 16
const step = 4 + 4 * fast
type sample = unsigned(bits)

# Each wave of a DCT is even or odd about its middle. Folding there halves the products, but is no
# use to a matrix unit.
tunable folds = 0

input in: sample[height, width, channels]
input mix: f32[colours, colours]  # orthonormal, so the noise is as strong in each plane

input basis1: f32[size, size]          # by frequency and place
input synthesis1: f32[size, size]      # the same, times the window
input window1: f32[size]
input limit: f32[colours, size, size]  # the square of the threshold

input basis2: f32[16, 16]
input synthesis2: f32[16, 16]          # its window sums to one over the tiles
input noise: f32[colours, 16, 16]      # its variance

input overshoot: f32  # how far beyond black or white a clipped sample was, on average

# The output of coarse.hb, whose node (i, j) is at row 8 i - 8 and column 8 j - 8. Zeros leave the
# noise as the tables have it, and each tile's mean as it is.
input nodes: f32[colours, 2, node_rows, node_columns]

gain(c, a, b) = 1.0 + nodes(c, 0, a / (8 / step) + 1, b / (8 / step) + 1)
blotch_row(c, i, p, b) = f32(8 - (step * b + p) % 8) * nodes(c, 1, i + 1, b / (8 / step) + 1)
    + f32((step * b + p) % 8) * nodes(c, 1, i + 1, b / (8 / step) + 2)
blotch(c, y, p, b) = f32(8 - y % 8) / 64 * blotch_row(c, y / 8, p, b)
    + f32(y % 8) / 64 * blotch_row(c, y / 8 + 1, p, b)

pixels(y, p, k, b) = in(clamp(min(max(y, -1 - y), 2 * height - 1 - y), 0, height - 1),
    clamp(min(max(step * b + p, -1 - step * b - p), 2 * width - 1 - step * b - p), 0, width - 1), k)
# Clipped noise would move the mean towards grey.
unclipped(y, p, k, b) = select(f32(pixels(y, p, k, b)) == 0.0, -overshoot,
    select(f32(pixels(y, p, k, b)) == f32(white),
    f32(white) + overshoot, f32(pixels(y, p, k, b))))
plane(c, y, p, b) = sum(k < colours: mix(c, k) * (unclipped(y, p, k, b) - f32(1 << (bits - 1))))

# A tile that keeps few coefficients has little noise left, and counts for more.
down1(c, a, u, p, b) = sum(r < size >> folds: basis1(u, r) * select(folds == 0,
    plane(c, step * a + r, p, b), select(u % 2 == 0,
    plane(c, step * a + r, p, b) + plane(c, step * a + size - 1 - r, p, b),
    plane(c, step * a + r, p, b) - plane(c, step * a + size - 1 - r, p, b))))
line1(c, a, u, s, b) = down1(c, a, u, s % step, b + s / step)
spectrum1(c, a, u, v, b) = sum(s < size >> folds: basis1(v, s) * select(folds == 0,
    line1(c, a, u, s, b), select(v % 2 == 0,
    line1(c, a, u, s, b) + line1(c, a, u, size - 1 - s, b),
    line1(c, a, u, s, b) - line1(c, a, u, size - 1 - s, b))))
dropped1(c, a, u, v, b) = select(
    spectrum1(c, a, u, v, b) * spectrum1(c, a, u, v, b) < limit(c, u, v) * gain(c, a + 1, b + 1),
    spectrum1(c, a, u, v, b) + 1e-20, 0.0)  # so that 0 always means kept
weight(c, a, b) = 1.0 / sum(u < size, v < size: select(dropped1(c, a, u, v, b) == 0.0, 1.0, 0.0))
back1(c, a, u, s, b) = sum(v < size: synthesis1(v, s) * dropped1(c, a, u, v, b))
across1(c, a, u, p, b) = sum(k < 2: weight(c, a, b - k) * back1(c, a, u, p + step * k, b - k))
up1(c, a, r, p, b) = sum(u < size: synthesis1(u, r) * across1(c, a, u, p, b))
share(c, a, p, b) = sum(k < 2: window1(p + step * k) * weight(c, a, b - k))
removed1(c, y, p, b) = sum(k < 2: up1(c, y / step - k, y % step + step * k, p, b))
    / sum(k < 2: window1(y % step + step * k) * share(c, y / step - k, p, b))

# e is 0 for the noisy plane, and 1 for the first pass's result.
pair(c, y, e, p, b) = plane(c, y, p, b) - f32(e) * removed1(c, y, p, b)
down2(c, a, u, e, p, b) = sum(r < 16 >> folds: basis2(u, r) * select(folds == 0,
    pair(c, step * a + r, e, p, b), select(u % 2 == 0,
    pair(c, step * a + r, e, p, b) + pair(c, step * a + 15 - r, e, p, b),
    pair(c, step * a + r, e, p, b) - pair(c, step * a + 15 - r, e, p, b))))
line2(c, a, u, e, s, b) = down2(c, a, u, e, s % step, b + s / step)
folded2(c, a, u, e, s, b) = select(s / 8 == 0,
    line2(c, a, u, e, s % 8, b) + line2(c, a, u, e, 15 - s % 8, b),
    line2(c, a, u, e, s % 8, b) - line2(c, a, u, e, 15 - s % 8, b))
spectrum2(c, a, u, e, v, b) = sum(s < 16 >> folds: basis2(v, s)
    * select(folds == 0, line2(c, a, u, e, s, b), folded2(c, a, u, e, s + v % 2 * 8, b)))
variance(c, a, u, v, b) = noise(c, u, v) * gain(c, a + 2, b + 2)
dropped2(c, a, u, v, b) = spectrum2(c, a, u, 0, v, b) * variance(c, a, u, v, b)
    / (spectrum2(c, a, u, 1, v, b) * spectrum2(c, a, u, 1, v, b) + (variance(c, a, u, v, b) + 1e-20))
back2(c, a, u, s, b) = sum(v < 16: synthesis2(v, s) * dropped2(c, a, u, v, b))
across2(c, a, u, p, b) = sum(k < 16 / step: back2(c, a, u, p + step * k, b - k))
up2(c, a, r, p, b) = sum(u < 16: synthesis2(u, r) * across2(c, a, u, p, b))
removed2(c, y, p, b) = sum(k < 16 / step: up2(c, y / step - k, y % step + step * k, p, b))

removed(c, y, p, b) = select(fast == 0, removed2(c, y, p, b), removed1(c, y, p, b))
    + blotch(c, y, p, b)
mean(y, p, k, b) = unclipped(y, p, k, b) - sum(c < colours: mix(c, k) * removed(c, y, p, b))

cleaned(y, p, k, b) = select(k < colours,
    sample(clamp(i32(mean(y, p, k, b) + 0.5), 0, white)), pixels(y, p, k, b))
output out(y < height, x < width, k < channels) = cleaned(y, x % step, k, x / step)
