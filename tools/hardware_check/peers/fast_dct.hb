# The fast denoiser of denoise.hb for 8-bit RGB, with each 16-point DCT factored in B. G. Lee's way:
# 32 products and 81 additions, where the matrix takes 256 of each.
#
# A DCT splits into two of half the length: of the sums of mirrored samples, for the even
# frequencies, and of their scaled differences, whose neighbours add up to the odd ones. After each
# halving, j holds the low bits of the frequency, and n counts the samples that are left. The
# inverse is the same network backwards. Neither is normalised; `scale` makes up for both.
#
# Indices are compared as i32, which NVRTC folds away. As i64 they would come from the host's plan.

input in: u8[height, width, 3]
input mix: f32[3, 3]
input window: f32[16]
input limit: f32
input overshoot: f32

# At h + n, for a half of h samples: 1 / (2 cos(pi (2 n + 1) / (4 h))).
secant(i) =
    select(i32(i) == 1, 0.70710678, select(i32(i) == 2, 0.54119610,
    select(i32(i) == 3, 1.30656296, select(i32(i) == 4, 0.50979558,
    select(i32(i) == 5, 0.60134489, select(i32(i) == 6, 0.89997622,
    select(i32(i) == 7, 2.56291545, select(i32(i) == 8, 0.50241929,
    select(i32(i) == 9, 0.52249861, select(i32(i) == 10, 0.56694403,
    select(i32(i) == 11, 0.64682178, select(i32(i) == 12, 0.78815462,
    select(i32(i) == 13, 1.06067769, select(i32(i) == 14, 1.72244710,
    5.10114862))))))))))))))
sign(odd) = select(i32(odd) == 0, 1.0, -1.0)
gain(odd, i) = select(i32(odd) == 0, 1.0, secant(i))
scale(u) = select(i32(u) == 0, 0.0625, 0.125)

pixels(y, p, k, b) = in(clamp(min(max(y, -1 - y), 2 * height - 1 - y), 0, height - 1),
    clamp(min(max(8 * b + p, -1 - 8 * b - p), 2 * width - 1 - 8 * b - p), 0, width - 1), k)
unclipped(y, p, k, b) = select(f32(pixels(y, p, k, b)) == 0.0, -overshoot,
    select(f32(pixels(y, p, k, b)) == 255.0, 255.0 + overshoot, f32(pixels(y, p, k, b))))
plane(c, y, p, b) = sum(k < 3: mix(c, k) * (unclipped(y, p, k, b) - 128.0))

# Down the columns.
col8(c, a, j, n, p, b) = gain(j, 8 + n)
    * (plane(c, 8 * a + n, p, b) + sign(j) * plane(c, 8 * a + 15 - n, p, b))
col4(c, a, j, n, p, b) = gain(j / 2, 4 + n)
    * (col8(c, a, j % 2, n, p, b) + sign(j / 2) * col8(c, a, j % 2, 7 - n, p, b))
col2(c, a, j, n, p, b) = gain(j / 4, 2 + n)
    * (col4(c, a, j % 4, n, p, b) + sign(j / 4) * col4(c, a, j % 4, 3 - n, p, b))
col1(c, a, j, p, b) = gain(j / 8, 1)
    * (col2(c, a, j % 8, 0, p, b) + sign(j / 8) * col2(c, a, j % 8, 1, p, b))
col_odd4(c, a, j, p, b) = select(i32(j % 8) >= 4 and i32(j) < 8,
    col1(c, a, j, p, b) + col1(c, a, (j + 8) % 16, p, b), col1(c, a, j, p, b))
col_odd8(c, a, j, p, b) = select(i32(j % 4) >= 2 and i32(j) < 12,
    col_odd4(c, a, j, p, b) + col_odd4(c, a, (j + 4) % 16, p, b), col_odd4(c, a, j, p, b))
down(c, a, j, p, b) = select(i32(j % 2) == 1 and i32(j) < 14,
    col_odd8(c, a, j, p, b) + col_odd8(c, a, (j + 2) % 16, p, b), col_odd8(c, a, j, p, b))

# Along the rows.
line(c, a, u, s, b) = down(c, a, u, s % 8, b + s / 8)
row8(c, a, u, j, n, b) = gain(j, 8 + n)
    * (line(c, a, u, n, b) + sign(j) * line(c, a, u, 15 - n, b))
row4(c, a, u, j, n, b) = gain(j / 2, 4 + n)
    * (row8(c, a, u, j % 2, n, b) + sign(j / 2) * row8(c, a, u, j % 2, 7 - n, b))
row2(c, a, u, j, n, b) = gain(j / 4, 2 + n)
    * (row4(c, a, u, j % 4, n, b) + sign(j / 4) * row4(c, a, u, j % 4, 3 - n, b))
row1(c, a, u, j, b) = gain(j / 8, 1)
    * (row2(c, a, u, j % 8, 0, b) + sign(j / 8) * row2(c, a, u, j % 8, 1, b))
row_odd4(c, a, u, j, b) = select(i32(j % 8) >= 4 and i32(j) < 8,
    row1(c, a, u, j, b) + row1(c, a, u, (j + 8) % 16, b), row1(c, a, u, j, b))
row_odd8(c, a, u, j, b) = select(i32(j % 4) >= 2 and i32(j) < 12,
    row_odd4(c, a, u, j, b) + row_odd4(c, a, u, (j + 4) % 16, b), row_odd4(c, a, u, j, b))
spectrum(c, a, u, j, b) = select(i32(j % 2) == 1 and i32(j) < 14,
    row_odd8(c, a, u, j, b) + row_odd8(c, a, u, (j + 2) % 16, b), row_odd8(c, a, u, j, b))

scaled(c, a, u, v, b) = spectrum(c, a, u, v, b) * (scale(u) * scale(v))
dropped(c, a, u, v, b) = select(
    i32(u + v) > 0 and scaled(c, a, u, v, b) * spectrum(c, a, u, v, b) < limit,
    scaled(c, a, u, v, b) + 1e-20, 0.0)  # so that 0 always means kept
weight(c, a, b) = 1.0 / sum(u < 16, v < 16: select(dropped(c, a, u, v, b) == 0.0, 1.0, 0.0))

# Back along the rows.
irow_odd8(c, a, u, j, b) = select(i32(j % 2) == 1 and i32(j) >= 2,
    dropped(c, a, u, j, b) + dropped(c, a, u, (j - 2) % 16, b), dropped(c, a, u, j, b))
irow_odd4(c, a, u, j, b) = select(i32(j % 4) >= 2 and i32(j) >= 4,
    irow_odd8(c, a, u, j, b) + irow_odd8(c, a, u, (j - 4) % 16, b), irow_odd8(c, a, u, j, b))
irow1(c, a, u, j, b) = select(i32(j % 8) >= 4 and i32(j) >= 8,
    irow_odd4(c, a, u, j, b) + irow_odd4(c, a, u, (j - 8) % 16, b), irow_odd4(c, a, u, j, b))
irow2(c, a, u, j, n, b) = irow1(c, a, u, j, b)
    + sign(n % 2) * secant(1) * irow1(c, a, u, j + 8, b)
irow4(c, a, u, j, n, b) = irow2(c, a, u, j, min(n, 3 - n), b)
    + sign(n / 2) * secant(2 + min(n, 3 - n)) * irow2(c, a, u, j + 4, min(n, 3 - n), b)
irow8(c, a, u, j, n, b) = irow4(c, a, u, j, min(n, 7 - n), b)
    + sign(n / 4) * secant(4 + min(n, 7 - n)) * irow4(c, a, u, j + 2, min(n, 7 - n), b)
back(c, a, u, n, b) = window(n) * (irow8(c, a, u, 0, min(n, 15 - n), b)
    + sign(n / 8) * secant(8 + min(n, 15 - n)) * irow8(c, a, u, 1, min(n, 15 - n), b))
across(c, a, u, p, b) = sum(k < 2: weight(c, a, b - k) * back(c, a, u, p + 8 * k, b - k))

# Up the columns.
icol_odd8(c, a, j, p, b) = select(i32(j % 2) == 1 and i32(j) >= 2,
    across(c, a, j, p, b) + across(c, a, (j - 2) % 16, p, b), across(c, a, j, p, b))
icol_odd4(c, a, j, p, b) = select(i32(j % 4) >= 2 and i32(j) >= 4,
    icol_odd8(c, a, j, p, b) + icol_odd8(c, a, (j - 4) % 16, p, b), icol_odd8(c, a, j, p, b))
icol1(c, a, j, p, b) = select(i32(j % 8) >= 4 and i32(j) >= 8,
    icol_odd4(c, a, j, p, b) + icol_odd4(c, a, (j - 8) % 16, p, b), icol_odd4(c, a, j, p, b))
icol2(c, a, j, n, p, b) = icol1(c, a, j, p, b)
    + sign(n % 2) * secant(1) * icol1(c, a, j + 8, p, b)
icol4(c, a, j, n, p, b) = icol2(c, a, j, min(n, 3 - n), p, b)
    + sign(n / 2) * secant(2 + min(n, 3 - n)) * icol2(c, a, j + 4, min(n, 3 - n), p, b)
icol8(c, a, j, n, p, b) = icol4(c, a, j, min(n, 7 - n), p, b)
    + sign(n / 4) * secant(4 + min(n, 7 - n)) * icol4(c, a, j + 2, min(n, 7 - n), p, b)
up(c, a, n, p, b) = window(n) * (icol8(c, a, 0, min(n, 15 - n), p, b)
    + sign(n / 8) * secant(8 + min(n, 15 - n)) * icol8(c, a, 1, min(n, 15 - n), p, b))

share(c, a, p, b) = sum(k < 2: window(p + 8 * k) * weight(c, a, b - k))
removed(c, y, p, b) = sum(k < 2: up(c, y / 8 - k, y % 8 + 8 * k, p, b))
    / sum(k < 2: window(y % 8 + 8 * k) * share(c, y / 8 - k, p, b))
mean(y, x, k) = unclipped(y, x % 8, k, x / 8) - sum(c < 3: mix(c, k) * removed(c, y, x % 8, x / 8))
output out(y < height, x < width, k < 3) = u8(clamp(i32(mean(y, x, k) + 0.5), 0, 255))
