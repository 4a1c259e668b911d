# The first product from a JPEG's plane to a thumbnail, along the rows. Its weights are the inverse
# DCT, the upsampling and the resize in one. All is in integers, so every schedule gives the same
# bytes.

# The band is kept in blocks, as in resize.hb.
tunable x_block = 1
tunable group = 1

# Each block of the JPEG is `frequencies` rows tall here, and as wide as it has frequencies across.
# Its steps of quantisation are repeated to fill a period that also holds whole vectors.
const period = 480
input coefficients: i16[rows, columns]
input steps: i16[frequencies, period]

input x_weights: i16[out_width, x_groups * group]
input x_first: i32[x_blocks] ascending
input x_shift: i32 in 1..22

dequantised(y, i) = coefficients(y, i) * steps(y % frequencies, i % period)

output out(y < rows, x < out_width) = i16(clamp(
    (sum(r < x_groups * group:
         i32(dequantised(y, group * i64(x_first(x / x_block)) + r)) * i32(x_weights(x, r)))
     + (1 << (x_shift - 1))) >> x_shift, -32768, 32767))
