# The second product from a JPEG's plane to a thumbnail, down the columns of what fold_across.hb
# gave. The band is kept in blocks, as in resize.hb.

tunable y_block = 1
tunable group = 1

input in: i16[rows, width]

input y_weights: i16[out_height, y_groups * group]
input y_first: i32[y_blocks] ascending
input y_shift: i32 in 1..22

output out(y < out_height, x < width) = i16(clamp(
    (sum(r < y_groups * group:
         i32(y_weights(y, r)) * i32(in(group * i64(y_first(y / y_block)) + r, x)))
     + (1 << (y_shift - 1))) >> y_shift, -32768, 32767))
