/* Selects whose choice at each point of the tile is known when compiling.
 *
 * A register whose lanes all choose alike is just that arm. Where they differ, as in the channels
 * of select(c == 0, red(x), green(x)), each arm can be worked out for only the points that take it,
 * and the results dealt out. That is weighed against working out every arm, and blending. */
#include "vector/rearrange.h"
#include "vector/tile.h"

/* Which operand of a select a point takes; 0 if only running can tell. */
static int choice_at(Tiler *tiler, Expr *select, const Point *point) {
    Expr *condition = select->operands[0];
    condition = condition->needs_data ? condition : expr_at(tiler, condition, point);
    return condition->op != OP_CONSTANT ? 0 : condition->value ? 1 : 2;
}

static int sure_choice(Tiler *tiler, Expr *select, const Point *points, int lanes) {
    int first = choice_at(tiler, select, points);
    for (int i = 1; i < lanes; i++)
        if (!points[i].unused && choice_at(tiler, select, &points[i]) != first)
            return 0;
    return first;
}

typedef struct {
    Expr *e;
    Points points; /* that take it, less those that it cannot tell from an earlier one */
    Table numbers; /* of those, plus one */
    Value **values;
} Arm;

typedef LIST(Arm *) Arms;

static Arm *arm_at(Tiler *tiler, Arms *arms, Expr *e, const Point *point, int most_points) {
    while (e->op == OP_SELECT && choice_at(tiler, e, point))
        e = e->operands[choice_at(tiler, e, point)];
    for (int i = 0; i < arms->count; i++)
        if (arms->items[i]->e == e)
            return arms->items[i];
    Arm *arm = NEW(tiler->machine->arena, Arm);
    *arm = (Arm){e, {points_new(tiler, most_points).items, 0}};
    APPEND(tiler->machine->arena, *arms, arm);
    return arm;
}

static int number_in_arm(Tiler *tiler, Arm *arm, Point point) {
    point = point_seen_by(tiler, arm->e, point);
    Cell *cell = table_cell(tiler->machine->arena, &arm->numbers, point.at, sizeof point.at);
    if (!cell->number) {
        arm->points.items[arm->points.count++] = point;
        cell->number = arm->points.count;
    }
    return (int)cell->number - 1;
}

static Value **deal_out_arms(Tiler *tiler, Expr *e, Points points, int lanes) {
    Arms arms = {0};
    for (int i = 0; i < points.count; i++)
        if (!points.items[i].unused)
            number_in_arm(tiler, arm_at(tiler, &arms, e, &points.items[i], points.count),
                          points.items[i]);
    for (int i = 0; i < arms.count; i++) {
        Arm *arm = arms.items[i];
        arm->values = generate(tiler, arm->e, points_padded(tiler, arm->points, lanes), lanes);
    }
    int size = hbc_type_size(e->type), count = points.count / lanes;
    Deal *deals = NEW_ARRAY(tiler->machine->arena, Deal, count);
    for (int i = 0; i < points.count; i++) {
        if (points.items[i].unused)
            continue;
        Arm *arm = arm_at(tiler, &arms, e, &points.items[i], points.count);
        int number = number_in_arm(tiler, arm, points.items[i]);
        for (int byte = 0; byte < size; byte++)
            deals[i / lanes].bytes[i % lanes * size + byte] =
                (Origin){arm->values[number / lanes], number % lanes * size + byte};
    }
    Value **values = rearrange(tiler->machine, deals, count, lanes * size);
    for (int i = 0; i < count; i++)
        values[i] = value_as(tiler->machine, values[i], e->type);
    return values;
}

static bool can_deal_out(Tiler *tiler, Expr *e, Points points, int lanes) {
    bool can = lanes * hbc_type_size(e->type) >= BLOCK && takes_any_order(tiler);
    for (int i = 0; can && i < points.count; i++)
        can = points.items[i].unused || choice_at(tiler, e, &points.items[i]);
    return can;
}

Value **generate_select(Tiler *tiler, Expr *e, Points points, int lanes) {
    Value **values = generate_lanewise(tiler, e, points, lanes);
    bool is_mixed = false;
    for (int i = 0; i < points.count / lanes; i++) {
        int choice = sure_choice(tiler, e, points.items + i * lanes, lanes);
        if (choice)
            values[i] = generate(tiler, e->operands[choice], points, lanes)[i];
        is_mixed |= !choice;
    }
    if (!is_mixed || tiler->in_trial_of_select || !can_deal_out(tiler, e, points, lanes))
        return values;
    tiler->in_trial_of_select = true;
    Value **dealt = deal_out_arms(tiler, e, points, lanes);
    tiler->in_trial_of_select = false;
    return cheaper_values(tiler->machine, values, dealt, points.count / lanes);
}
