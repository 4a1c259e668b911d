# Correlation with edges repeated, which may also keep every `down`th pixel or make `up` of each.
# Each phase of an enlarged picture has taps of its own. The planes are split into the phases of a
# reduction, so that neighbouring results read neighbouring samples.

const channels = 3
const bits = 8
const floats = 0
const down = 1
const up = 1
const has_alpha = 0
const colours = channels - has_alpha
const weighs = has_alpha * (1 - floats)  # floats have no level that means opaque
const white = (1 << bits) - 1
type sample = select(floats, f32, unsigned(bits))

input in: sample[height, width, channels]
input taps: f32[up, up, rows, columns]
input top: i32 in 0..65535  # how far the taps reach before their pixel
input left: i32 in 0..65535
input gains: f32[up, up]    # the sum of each phase's taps
input smooths: i32 in 0..1  # whether alpha is filtered, or copied
input bleeds: i32 in 0..1   # whether only the colours of clear pixels are smoothed

planes(c, q, y, x) = in(clamp(y - top, 0, height - 1), clamp(down * x + q - left, 0, width - 1), c)
weighted(c, q, y, x) =
    f32(planes(c, q, y, x)) * select(c < colours, f32(planes(colours, q, y, x)), 1.0)

total(c, py, px, y, x) = sum(r < columns, v < rows: taps(py, px, v, r) * select(weighs == 0,
    f32(planes(c, r % down, down * y + v, x + r / down)),
    weighted(c, r % down, down * y + v, x + r / down)))

# Alpha is averaged, so that an opaque picture stays opaque whatever the gain.
sums(y, x, c) = total(c, y % up, x % up, y / up, x / up)
cover(y, x) = sums(y, x, colours) / gains(y % up, x % up)
smoothed(y, x, c) = select(c < colours, sums(y, x, c) / max(cover(y, x), 0.001), cover(y, x))

# Where alpha is copied, a neighbour counts as the pixel itself as far as it is clear.
own(y, x, c) = f32(in(y * down / up, x * down / up, c))
filled(y, x, c) = select(c < colours, own(y, x, c) * gains(y % up, x % up)
    + (sums(y, x, c) - own(y, x, c) * sums(y, x, colours)) * (1.0 / f32(white)), own(y, x, c))

# A clear pixel with nothing to take its colour from is grey, which is far from no colour.
bled(y, x, c) = select(c < colours, select(own(y, x, colours) > 0.0, own(y, x, c),
    select(cover(y, x) > 0.0, smoothed(y, x, c), f32(white / 2))), own(y, x, c))

level(y, x, c) = select(weighs == 0, total(c % colours, y % up, x % up, y / up, x / up),
    select(bleeds == 1, bled(y, x, c), select(smooths == 1, smoothed(y, x, c), filled(y, x, c))))
output out(y < (height * up + down - 1) / down, x < (width * up + down - 1) / down, c < channels) =
    select(c >= colours + weighs, in(y * down / up, x * down / up, c),
    select(floats == 1, sample(level(y, x, c)), sample(clamp(i32(level(y, x, c) + 0.5), 0, white))))
