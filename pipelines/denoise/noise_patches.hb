# The transforms of the noise meter. For each plane of each patch, the output has the spectrum, by
# horizontal and then vertical frequency, and a last row of mean squared steps.

input in: u16[patches, 16, 16, 3]
input mix: f32[planes, 3]

# The DCT, as in denoise.hb.
angle(i) = f32(16 - min(i % 64, 64 - i % 64)) * (3.14159265 / 32)
square(i) = angle(i) * angle(i)
cosine(i) = angle(i) * (1.0 - square(i) / 6 * (1.0 - square(i) / 20 * (1.0 - square(i) / 42
    * (1.0 - square(i) / 72 * (1.0 - square(i) / 110)))))
wave(u, r) = select(u == 0, 0.25, 0.35355339 * cosine(u * (2 * r + 1)))

plane(n, c, r, s) = sum(k < 3: mix(c, k) * f32(in(n, r, s, k)))
columns(n, c, u, s) = sum(r < 16: wave(u, r) * plane(n, c, r, s))
spectrum(n, c, v, u) = sum(s < 16: wave(v, s) * columns(n, c, u, s))

# A third difference is blind to smooth shading. Each of eight is centred on another boundary
# between pixels, and is taken along every second line. Its weights' squares add up to 1.
tap(t) = 0.2236068 * select(t == 0, -1.0, select(t == 1, 3.0, select(t == 2, -3.0, 1.0)))
down(n, c, i, line) = sum(t < 4: tap(t) * plane(n, c, i + 2 + t, 2 * line))
across(n, c, line, i) = sum(t < 4: tap(t) * plane(n, c, 2 * line, i + 2 + t))
step(n, c, line, j) = select(j < 8, down(n, c, j % 8, line), across(n, c, line, j % 8))
steps(n, c, j) = sum(line < 8: step(n, c, line, j) * step(n, c, line, j)) / 8

output out(n < patches, c < planes, v < 17, u < 16) =
    select(v < 16, spectrum(n, c, v, u), steps(n, c, u))
