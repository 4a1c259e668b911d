# A second-order section, by scattered lookahead on its state of two numbers:
#     s[t] = A s[t - 1] + B in[t - 1]        out[t] = s[t][0] + gain in[t]
# Looking d samples ahead, s[t] = A^d s[t - d] + an FIR of d taps, so d samples go side by side.
# The usual form, on past outputs, loses all precision where two poles meet in their d-th powers.

const doubles = 0
type real = select(doubles, f64, f32)

tunable lookahead = 16  # d
tunable taps = 16       # of the dense FIR. It is doubled, up to twice, to reach d.
tunable tile = 256      # samples that are filtered apart from the rest; a multiple of d
tunable run = 1         # tiles whose states are passed on apart from the rest

input in: real[channels, length]
input start: real[channels, 2]          # s[0]
input gain: real
input push: real[2, tile]               # A^(tile - 1 - j) B
input near: real[2, 2, lookahead + 1]   # A^j
input far: real[2, 2, run + 1]          # A^(j tile)

# The carry pass: the state that each tile, and each run of tiles, would leave if it began at rest;
# then the true state after each run, and after each of its tiles.
# In f32 it works at a scale of 2^64, so that a sample which could overflow any stage overflows
# here. That spoils every later state, and so the caller need only look at the last tile.
lanes(c, m, k, p) = sum(n < tile / lookahead: push(k, n * lookahead + p)
    * (in(c, m * tile + n * lookahead + p) * select(doubles == 1, 1.0, 18446744073709551616.0)))
of_tile(c, m, k) = sum(p < lookahead: lanes(c, m, k, p))
    * select(doubles == 1, 1.0, 1 / 18446744073709551616.0)
of_run(c, g, k) = sum(j < run, l < 2: far(k, l, run - 1 - j) * of_tile(c, g * run + j, l))
after_run(c, g, k) = scan(g: start(c, k), of_run(c, g, k)
    + far(k, 0, run) * after_run(c, g - 1, 0) + far(k, 1, run) * after_run(c, g - 1, 1))
after_tile(c, g, j, k) = scan(j: after_run(c, g - 1, k), of_tile(c, g * run + j, k)
    + far(k, 0, 1) * after_tile(c, g, j - 1, 0) + far(k, 1, 1) * after_tile(c, g, j - 1, 1))

# A tile's first d states.
ramp(k, r, p) = push(k, tile - p + r)
head(c, m, k, p) = sum(r < lookahead: ramp(k, r, p) * in(c, m * tile + r))
    + sum(l < 2: near(k, l, p) * after_tile(c, m / run, m % run - 1, l))

# What the last d samples add to the state.
samples(c, t) = in(c, t)
dense(c, k, t) = sum(r < taps: push(k, tile - taps + r) * samples(c, t - taps + r))
doubled(c, k, t) = dense(c, k, t)
    + near(k, 0, taps) * dense(c, 0, t - taps) + near(k, 1, taps) * dense(c, 1, t - taps)
redoubled(c, k, t) = doubled(c, k, t)
    + near(k, 0, 2 * taps) * doubled(c, 0, t - 2 * taps)
    + near(k, 1, 2 * taps) * doubled(c, 1, t - 2 * taps)
fir(c, k, t) = select(lookahead == taps, dense(c, k, t),
    select(lookahead == 2 * taps, doubled(c, k, t), redoubled(c, k, t)))

# One step of n is d samples.
state(c, m, n, k, p) = scan(n: head(c, m, k, p), fir(c, k, m * tile + (n + 1) * lookahead + p)
    + near(k, 0, lookahead) * state(c, m, n - 1, 0, p)
    + near(k, 1, lookahead) * state(c, m, n - 1, 1, p))

# The last two samples are the filter's ringing, from which the caller has its final state.
output out(c < channels, t < length + 2) =
    state(c, t / tile, t % tile / lookahead - 1, 0, t % lookahead) + gain * in(c, t)
