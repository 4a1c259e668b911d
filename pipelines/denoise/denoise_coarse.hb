# What denoise.hb needs to know at a larger scale than its tiles. Node (i, j) is at row 8 i - 8 and
# column 8 j - 8, and stands for the mean of the 16 x 16 pixels around it.
#
# The tiles leave their means alone, so the noise in those stays as blotches. A bilateral filter
# finds it. It takes neighbours in opposite pairs, so a gradient is kept whatever their weights.

const channels = 3
const bits = 8
const colours = channels - 1 + channels % 2
const reach = 3  # in nodes
const knots = 8
type sample = unsigned(bits)

input in: sample[height, width, channels]
input mix: f32[colours, colours]
input strictness: f32[colours]   # one over the square of the bend at which a pair stops counting
input by_brightness: f32[knots]  # scales the noise's variance, at the middles of equal ranges
input knots_a_level: f32         # of plane 0

column(i, x, k) = sum(r < 8: i32(
    in(clamp(min(max(8 * i + r, -1 - 8 * i - r), 2 * height - 1 - 8 * i - r), 0, height - 1), x, k)))
cell(k, i, j) = sum(s < 8:
    column(i, clamp(min(max(8 * j + s, -1 - 8 * j - s), 2 * width - 1 - 8 * j - s), 0, width - 1), k))
mean(c, i, j) = sum(k < colours: mix(c, k) / 256 * f32(
    cell(k, i - 2, j - 2) + cell(k, i - 2, j - 1) + cell(k, i - 1, j - 2) + cell(k, i - 1, j - 1)))

place(i, j) = clamp(mean(0, i, j) * knots_a_level - 0.5, 0.0, f32(knots - 1))
gain(i, j) = sum(k < knots:
    by_brightness(k) * max(0.0, 1.0 - max(place(i, j) - f32(k), f32(k) - place(i, j))))

# How far a node is from the straight line between a pair.
bend(c, i, y, x, j) = mean(c, i, j)
    - 0.5 * (mean(c, i + y, j + x - reach) + mean(c, i - y, j - x + reach))
likeness(i, y, x, j) = max(0.0,
    gain(i, j) - sum(c < colours: strictness(c) * bend(c, i, y, x, j) * bend(c, i, y, x, j)))
weight(i, y, x, j) = likeness(i, y, x, j) * likeness(i, y, x, j)
blotch(c, i, j) = sum(y < reach + 1, x < 2 * reach + 1: weight(i, y, x, j) * bend(c, i, y, x, j))
    / sum(y < reach + 1, x < 2 * reach + 1: weight(i, y, x, j))

output out(c < colours, e < 2, i < height / 8 + 4, j < width / 8 + 4) =
    select(e == 0, gain(i, j) - 1.0, blotch(c, i, j))
