# The transforms of the noise meter. Each view of a patch mixes its colours into one plane, and
# multiplies that by a matrix on each side.

const views = 4

input in: u16[patches, 16, 16, 3]
input mix: f32[views, 3]
input down: f32[views, 16, 16]    # by the result's row, and the patch's
input across: f32[views, 16, 16]  # by the patch's column, and the result's

plane(n, c, r, s) = sum(k < 3: mix(c, k) * f32(in(n, r, s, k)))
columns(n, c, u, s) = sum(r < 16: down(c, u, r) * plane(n, c, r, s))
output out(n < patches, c < views, u < 16, v < 16) =
    sum(s < 16: columns(n, c, u, s) * across(c, s, v))
