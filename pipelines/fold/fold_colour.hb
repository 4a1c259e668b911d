# From the planes that fold_down.hb gave to a thumbnail's pixels. Converting colour is linear, so it
# can wait until the picture is small.

const channels = 3

input planes: i16[channels, height, padded_width]  # in 64ths of a level
input mix: i16[channels, channels]                 # each channel's share of each plane; 16384 is all
input greys: i16[channels]                         # the level of each channel where the planes are 0
input width: i32 in 1..65535

share(c, p, y, x) = i16((i32(planes(p, y, x)) * i32(mix(c, p)) + 16384) >> 15)
level(c, y, x) = u8(clamp((sum(p < channels: share(c, p, y, x)) + 32 * greys(c) + 16) >> 5, 0, 255))

output out(y < height, x < width, c < channels) = level(c, y, x)
