/* The analysis of a contraction, which is a sum of products. It says what the factors are, which
 * side of a matrix product each belongs to, and how the data slides if the sum is a convolution.
 *
 *   sum(r < 9: gain * taps(r) * in(y, 5 * x - 2 * r + 3))
 *
 * has the factors gain, taps(r) and in(...). Divided by x, they are the scale, the left side and
 * the right side. The right side slides along x: its stride is 5, its dilation 2, its direction -1
 * and its offset 3.
 *
 * The analysis needs nothing but the IR. match.c uses it to find products, lower/toeplitz.c to make
 * banded matrices, and specialise/recognise.c to find separable and shared sums. */
#ifndef HBC_CONTRACTION_H
#define HBC_CONTRACTION_H

#include "ir/expr.h"

/* Beyond this stride, a banded matrix is nearly all zeros. */
enum { LONGEST_BAND_STRIDE = 16 };

/* No slide is sought whose stride or dilation is longer than this. */
enum { LONGEST_SLIDE = 1 << 16 };

/* How the data of a convolution moves with a coordinate of the result and a variable of the sum. */
typedef struct {
    const Variable *position, *tap;

    /* The index is stride * position + direction * dilation * tap + offset. A polyphase filter has
     * a fractional stride, as in(3 * x / 4 + r) has. */
    double stride, dilation;
    int direction;
    Expr *offset;

    /* The least move that is proved to leave the data unchanged: `period` is added to the position,
     * and direction * `shift` is taken from the tap. Both are 0 if the data does not slide. */
    int64_t period, shift;
} Slide;

typedef enum { SCALE, LEFT, RIGHT } Side;

typedef struct {
    Expr *value;
    bool divides;
    Side side;
} Factor;

/* A variable that the result depends on, and its value where the sum stands. */
typedef struct {
    const Variable *variable;
    Expr *value;
} Coordinate;

typedef struct {
    Arena *arena;
    hbc_type type;
    LIST(const Variable *) sums; /* outermost first */
    LIST(Factor) factors;
    LIST(Coordinate) coordinates;

    /* These are set by match_sum. */
    const Variable *row, *column;
    const Variable *k, *h;         /* the sums, merged; `h` may be NULL */
    Slide down, across;            /* of `row` with `k`, and of `column` with `h` */
    const char *slides_as_written; /* a line for each, before phases and pieces renumber them */
} Contraction;

/* factors.c */
Contraction contraction_of(Arena *arena, Expr *sum);
/* Adds the factors of an expression. A sum within it stays one factor. */
void contraction_add_term(Contraction *sum, Expr *term);
/* Adds the variables of a nest of sums, and the factors of its term. */
void contraction_add_sum(Contraction *sum, Expr *e);
/* What `e` is a conversion of, if the arithmetic in that may as well be done in the sum's type. */
Expr *unconverted(const Contraction *sum, Expr *e);
/* The same value, before any conversions that cannot change it. */
Expr *before_lossless_casts(Expr *e);
/* Whether `e` depends on a variable of the sum. */
bool is_summed(const Contraction *sum, Expr *e);
/* Sends each summed factor to the right if it has the variable, and else to the left. Returns
 * whether both sides got some. */
bool divide_by(Contraction *sum, const Variable *variable);
bool side_has(const Contraction *sum, Side side, const Variable *variable);
/* The product of one side's factors, starting from `first` unless that is NULL. */
Expr *side_of(const Contraction *sum, Side side, Expr *first);
void substitute_in_summed_factors(Contraction *sum, const Variable *variable, Expr *value);

/* slide.c */
Slide slide_of(Arena *arena, Expr *data, const Variable *position, const Variable *tap);
/* Whether `e` is unchanged by so many of the slide's least moves. */
bool slides_by(Arena *arena, Expr *e, Slide slide, int64_t moves);
/* Whether some index of the data has both variables, as it must if it is to slide. */
bool shares_an_index(Arena *arena, Expr *data, const Variable *position, const Variable *tap);
/* Whether the data depends on the two variables only through slide_place. */
bool slide_has_places(Slide slide);
/* Numbers the samples that a convolution reads, in the order that the position meets them. */
Expr *slide_place(Arena *arena, Slide slide, Expr *position, Expr *tap);
/* The sample with that number. */
Expr *data_at_place(Arena *arena, Slide slide, Expr *data, Expr *place);
/* "its data slides along 'x' (stride 5, dilation 2, reversed, offset 3)" */
const char *slide_text(Arena *arena, Slide slide);

#endif
