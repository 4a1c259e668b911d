# From 8-bit pixels to planes of f32, rounded at each step as torchvision's ToTensor and Normalize are.

const flips = 0  # from left to right

input in: u8[height, width, 3]
input mean: f32[3]
input deviation: f32[3]

output out(c < 3, y < height, x < width) =
    (f32(in(y, select(flips == 1, width - 1 - x, x), c)) / 255.0 - mean(c)) / deviation(c)
