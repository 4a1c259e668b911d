# One plane of a JPEG, from its coefficients. libjpeg's `islow` transform is exactly two products
# with one matrix of integers, each followed by a rounding shift.
input coefficients: i16[rows, columns, 8, 8]
input steps: i16[8, 8]
input largest: i16[8, 8]  # of the coefficients whose products with their steps fit 16 bits
input cosines: i16[8, 8]  # with 13 fractional bits

# Whatever is clamped in these two stages is so large that it leaves its block in doubt.
scaled(by, bx, v, u) =
    clamp(coefficients(by, bx, v, u), -largest(v, u), largest(v, u)) * steps(v, u)
tall(by, bx, r, u) = i16(clamp(
    (sum(v < 8: i32(cosines(r, v)) * i32(scaled(by, bx, v, u))) + (1 << 10)) >> 11, -32768, 32767))
level(by, bx, r, c) = i16(
    (sum(u < 8: i32(tall(by, bx, r, u)) * i32(cosines(c, u))) + ((128 << 18) + (1 << 17))) >> 18)

# libjpeg's C code wraps a level beyond -384..639, where its vector code saturates. If all the
# levels of a block are within that range, nothing before them has overflowed in either.
doubt(by, bx, c) = sum(r < 8: u16(level(by, bx, r, c) + 384) >> 10)

# Each row of blocks gives eight rows of samples, and a ninth that is 0 where there is no doubt.
output out(by < rows, r < 9, x < 8 * columns) = u8(clamp(
    select(r < 8, level(by, x / 8, min(r, 7), x % 8), i16(doubt(by, x / 8, x % 8))), 0, 255))
