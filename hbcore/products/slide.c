/* Finds whether data slides along a sum, as that of a convolution does.
 *
 * An index that has both variables suggests the answer. In 5 * x - 2 * r, adding 2 to x and 5 to r
 * changes nothing. That move is then made in the whole of the data, and the data slides if the
 * result is the same expression. So clamps, conversions and layouts around the index need no cases
 * of their own. Where a remainder spoils the move, as in(x + r, x % 2) does, a multiple is tried.
 */
#include "products/contraction.h"

#include <math.h>

enum { MOST_MULTIPLES = 16 };

/* How far an index moves, on average, in one step of the variable. */
static double slope_of(Expr *index, const Variable *variable) {
    if (!set_has(index->free, variable))
        return 0;
    if (index->op == OP_DIV && index->operands[1]->op == OP_CONSTANT &&
        index->operands[1]->value > 0)
        return slope_of(index->operands[0], variable) / (double)index->operands[1]->value;
    double slope = index->op == OP_VARIABLE;
    for (int i = 0; index->op == OP_LINEAR && i < index->count; i++)
        slope += (double)index->factors[i] * slope_of(index->operands[i], variable);
    return slope;
}

static Expr *value_at(Arena *arena, Slide slide, Expr *e, Expr *position, Expr *tap) {
    return expr_substitute(arena, e, 2, (const Variable *[]){slide.position, slide.tap},
                           (Expr *[]){position, tap});
}

bool slides_by(Arena *arena, Expr *e, Slide slide, int64_t moves) {
    Expr *position = expr_variable(arena, slide.position), *tap = expr_variable(arena, slide.tap);
    return e == value_at(arena, slide, e, index_offset(arena, position, moves * slide.period),
                         index_offset(arena, tap, -moves * slide.direction * slide.shift));
}

static bool find_least_move(Arena *arena, Expr *data, Slide *slide) {
    int tried = 0;
    for (slide->period = 1; slide->period <= LONGEST_SLIDE && tried < MOST_MULTIPLES;
         slide->period++) {
        double shift = (double)slide->period * slide->stride / slide->dilation;
        if (shift > LONGEST_SLIDE)
            break;
        if (fabs(shift - round(shift)) > 1e-12 * shift)
            continue;
        slide->shift = llround(shift);
        if (slides_by(arena, data, *slide, 1))
            return true;
        tried++;
    }
    return false;
}

Slide slide_of(Arena *arena, Expr *data, const Variable *position, const Variable *tap) {
    Exprs indices = expr_find(arena, data, OP_LINEAR);
    for (int i = 0; i < indices.count; i++) {
        double stride = slope_of(indices.items[i], position);
        double dilation = slope_of(indices.items[i], tap);
        Slide slide = {position, tap, fabs(stride), fabs(dilation), stride * dilation < 0 ? -1 : 1};
        if (stride != 0 && dilation != 0 && find_least_move(arena, data, &slide)) {
            Expr *zero = index_constant(arena, 0);
            slide.offset = value_at(arena, slide, indices.items[i], zero, zero);
            return slide;
        }
    }
    return (Slide){0};
}

bool shares_an_index(Arena *arena, Expr *data, const Variable *position, const Variable *tap) {
    Exprs indices = expr_find(arena, data, OP_LINEAR);
    for (int i = 0; i < indices.count; i++)
        if (set_has(indices.items[i]->free, position) && set_has(indices.items[i]->free, tap))
            return true;
    return false;
}

/* A position from which some tap reads place 1; -1 if there is none. */
static int64_t position_of_next_place(Slide slide) {
    for (int64_t position = 0; position < slide.period; position++)
        if ((1 - position * slide.shift) % slide.period == 0)
            return position;
    return -1;
}

bool slide_has_places(Slide slide) {
    return position_of_next_place(slide) >= 0;
}

Expr *slide_place(Arena *arena, Slide slide, Expr *position, Expr *tap) {
    return index_combine(arena, index_scale(arena, tap, slide.direction * slide.period),
                         slide.shift, position);
}

Expr *data_at_place(Arena *arena, Slide slide, Expr *data, Expr *place) {
    int64_t position = position_of_next_place(slide);
    int64_t tap = slide.direction * (1 - position * slide.shift) / slide.period;
    return value_at(arena, slide, data, index_scale(arena, place, position),
                    index_scale(arena, place, tap));
}

const char *slide_text(Arena *arena, Slide slide) {
    return formatted(arena, "its data slides along '%s' (stride %g, dilation %g, %s, offset %s)",
                     slide.position->name, slide.stride, slide.dilation,
                     slide.direction < 0 ? "reversed" : "forwards", expr_text(arena, slide.offset));
}
