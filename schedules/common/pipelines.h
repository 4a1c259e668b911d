/* The built-in pipelines, by the names that their schedules use. An edited copy keeps the schedule,
 * and someone else's pipeline that only shares the name gets the plain one. */
#ifndef PIPELINES_H
#define PIPELINES_H

#define RESIZE "resize: in, y_weights, x_weights, tall.r, pixel.c, out.j, out.r"
#define ALPHA_RESIZE                                                                               \
    "alpha_resize: y_weights, x_weights, lines, tall.r, pixel.c, total.r, gain, out.j"
#define EXACT_ACROSS "exact_across: in, x_weights, pixel.c, out.j, out.r"
#define EXACT_DOWN "exact_down: in, y_weights, out.i, out.r"
#define FINE_ACROSS "fine_across: in, tap.r, level, weighted.c, out.r"
#define FINE_DOWN "fine_down: total.r, alpha, colour, shown, place, below, level, out.c"
#define BIQUAD "biquad: push.f32, after_tile.j, dense.r, redoubled, state.p, out.t"
#define BIQUAD_F64 "biquad: push.f64, after_tile.j, dense.r, redoubled, state.p, out.t"
#define GAUSSIAN "gaussian: spline, weighted, padded, along.q, smeared, down.q, large, out.c"
#define DENOISE "denoise: pixels.b, dropped1.v, across1.k, share, pair.e, dropped2.v, cleaned"
#define CONVOLVE "convolve: taps, planes.q, total.py, total.v, level, out.c"
#define CONV_LAYER "conv_layer: in.f32, weights.f32, bias, out.c"
#define ATTENTION "attention: queries.f32, scores.d, power, whole, rest, out.t"
#define MATMUL "matmul: a.f32, b.f32, c.i, c.j, c.k"

#endif
