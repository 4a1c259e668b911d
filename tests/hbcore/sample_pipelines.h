/* Pipelines that the product does not ship. */
#ifndef TESTS_SAMPLE_PIPELINES_H
#define TESTS_SAMPLE_PIPELINES_H

static const char *const pipelines[] = {
    /* Box blur of RGB, with repeated edges. */
    "input in: u8[h, w, 3]\n"
    "edge(y, x, c) = u16(in(clamp(y, 0, h - 1), clamp(x, 0, w - 1), c))\n"
    "across(y, x, c) = edge(y, x - 1, c) + edge(y, x, c) + edge(y, x + 1, c)\n"
    "output out(y < h, x < w, c < 3) =\n"
    "    u8((across(y - 1, x, c) + across(y, x, c) + across(y + 1, x, c) + 4) / 9)\n",
    /* A dense layer in f32. */
    "input a: f32[m, n]\ninput b: f32[n, p]\ninput bias: f32[p]\n"
    "product(i, j) = sum(k < n: a(i, k) * b(k, j))\n"
    "output out(i < m, j < p) = max(product(i, j) + bias(j), 0.5)\n",
    /* A quantised layer, corrected for its zero point. */
    "input a: u8[m, n]\ninput b: i16[n, p] in -2000..2000\ninput zero: i32 in 0..255\n"
    "raw(i, j) = sum(k < n: i32(a(i, k)) * i32(b(k, j)))\n"
    "total(j) = sum(k < n: i32(b(k, j)))\n"
    "output out(i < m, j < p) = i16(clamp((raw(i, j) - zero * total(j)) >> 6, -32768, 32767))\n",
    /* A tone curve, computed as a stage and looked up by pixel. */
    "input in: u8[h, w]\ninput gain: i32 in -5..5\ninput offsets: i8[256]\n"
    "curve(v) = i32(v * v / 255) * gain + i32(offsets(v))\n"
    "toned(y, x) = curve(in(y, x))\n"
    "output out(y < h, x < w) = select((x + y) % 3 == 0 or toned(y, x) < 0,\n"
    "                                  toned(y, x) / 7, toned(h - 1 - y, x) % (gain * 9))\n",
    /* A level of a Laplacian pyramid, transposed. */
    "input in: i16[h, w]\n"
    "half(y, x) = sum(v < 2, u < 2: i32(in(2 * y + v, 2 * x + u))) >> 2\n"
    "back(y, x) = half(y / 2, x / 2) + half(y / 2, x / 2 + x % 2 * 2 - 1)\n"
    "output out(x < w, y < h) = 2 * i32(in(y, x)) - back(y, x)\n",
    /* A convolution of run-time size, sampled where a table says. */
    "input in: u8[h, w]\ninput radius: i32 in 0..4\n"
    "input taps: i8[3, 2 * i64(radius) + 1]\ninput places: i32[n] ascending\n"
    "smooth(y, x) = sum(v < 3, u < 2 * i64(radius) + 1:\n"
    "                   i32(in(y + v - 1, x + u - radius)) * i32(taps(v, u)))\n"
    "output out(y < h, x < n) = u8(clamp(smooth(y, places(x)) >> 7, 0, 255))\n",
    /* A stage that indexes itself, which nests its sum inside that same sum when inlined. */
    "input in: u16[n]\n"
    "mix(x) = sum(r < 5: u32(in(x + r)) * u32(r + 1))\n"
    "output out(x < n) = mix(x + (mix(x) & 3)) ^ sum(r < 3: mix(r))\n",
    /* A summed-area table, by two scans. */
    "input in: u8[h, w]\n"
    "down(y, x) = scan(y: 0, down(y - 1, x) + i32(in(y, x)))\n"
    "area(y, x) = scan(x: i32(in(y, 0)), area(y, x - 1) + down(y, x))\n"
    "output out(y < h, x < w) = area(y, x) - area(y - 3, w - 5 - x)\n",
    /* A scan that mixes two states, from several steps back, with mirrored edges. */
    "input in: i16[h, w]\ninput turn: i32[2, 2]\n"
    "push(c, t) = i32(in(c, clamp(max(t - 2, 1 - t), 0, w - 1)))\n"
    "state(k, c, t) = scan(t: i32(k - t), push(c, t) + state(k, c, t - 5)\n"
    "                         + sum(l < 2: turn(k, l) * state(l, c, t - 4)))\n"
    "output out(c < h, t < w) = state(0, c, t)\n",
    /* Indices that are not affine, and one that no copy could cover. */
    "input a: u8[n]\ninput k: i32 in -3..3\ninput anywhere: i32[n]\n"
    "s(x) = a(x ^ 1) + a(x / k)\n"
    "output out(x < n) = s(x | 2) + s(x & -4) + s(x / -2) + s(x / k) + u8(anywhere(anywhere(x)))\n",
    /* A sum and a scan in f64, of whole numbers that f32 cannot hold, and a transposition. */
    "input a: f64[h, w]\ninput b: u32[h, w]\n"
    "mixed(y, x) = sum(r < 4: a(x, y + r) * f64(b(y, x + r)))\n"
    "total(y, x) = scan(x: a(y, 0), total(y, x - 2) + mixed(y, x))\n"
    "output out(y < h, x < w) = total(y, x) - f64(f32(mixed(y, x)))\n",
    /* Two products of i16 with a small table, whose shuffles can leave the loops. */
    "input in: i16[h, w]\ninput basis: i16[8, 8]\n"
    "down(y, x) = i16(sum(v < 8: i32(basis(y % 8, v)) * i32(in(y / 8 * 8 + v, x))) >> 15)\n"
    "output out(y < h, x < w) =\n"
    "    sum(u < 8: i32(down(y, x / 8 * 8 + u)) * i32(basis(x % 8, u) >> 1))\n",
};

#endif
