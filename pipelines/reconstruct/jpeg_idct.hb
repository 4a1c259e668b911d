# One plane of a JPEG, from its coefficients. libjpeg's `islow` transform is exactly two products
# with one matrix of integers, each followed by a rounding shift.
input coefficients: i16[rows, 8, blocks * 8]
input steps: i16[8, 8]
input largest: i16[8, 8]  # of the coefficients whose products with their steps fit 16 bits
input cosines: i16[8, 8]  # with 13 fractional bits

# Whatever is clamped in these two stages is so large that it leaves its block in doubt.
scaled(by, v, x) =
    clamp(coefficients(by, v, x), -largest(v, x % 8), largest(v, x % 8)) * steps(v, x % 8)
tall(by, r, x) = i16(clamp(
    (sum(v < 8: i32(cosines(r, v)) * i32(scaled(by, v, x))) + (1 << 10)) >> 11, -32768, 32767))
# The constant adds 128, and a half to round by.
wide(by, r, bx, c) = i16(
    (sum(u < 8: i32(tall(by, r, 8 * bx + u)) * i32(cosines(c, u))) + (257 << 17)) >> 18)
level(by, r, x) = wide(by, r % 8, x / 8, x % 8)

# libjpeg's C code wraps a level beyond -384..639, where its vector code saturates. If all the
# levels of a block are within that range, nothing before them has overflowed in either.
doubt(by, x) = i16(sum(r < 8: u16(level(by, r, x) + 384) >> 10))

# Each row of blocks gives eight rows of samples, and a ninth that is 0 where there is no doubt.
output out(by < rows, r < 9, x < blocks * 8) =
    u8(clamp(select(r < 8, level(by, r, x), doubt(by, x)), 0, 255))
