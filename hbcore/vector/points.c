#include "vector/tile.h"

#include <assert.h>

int coordinate_for(Tiler *tiler, const Variable *axis) {
    for (int i = 0; i < tiler->axes.count; i++)
        if (tiler->axes.items[i] == axis)
            return i;
    assert(tiler->axes.count < MOST_AXES);
    APPEND(tiler->machine->arena, tiler->axes, axis);
    return tiler->axes.count - 1;
}

Points points_new(Tiler *tiler, int count) {
    return (Points){NEW_ARRAY(tiler->machine->arena, Point, count), count};
}

Points points_one(Tiler *tiler) {
    return points_new(tiler, 1);
}

Points points_along(Tiler *tiler, Points points, const Variable *axis) {
    int extent = (int)axis->extent->value, coordinate = coordinate_for(tiler, axis);
    Points more = points_new(tiler, points.count * extent);
    for (int i = 0; i < more.count; i++) {
        more.items[i] = points.items[i / extent];
        more.items[i].at[coordinate] = (int16_t)(i % extent);
    }
    return more;
}

Points points_in_turn(Tiler *tiler, Points points, const Variable *axis) {
    int coordinate = coordinate_for(tiler, axis);
    Points more = points_new(tiler, points.count * (int)axis->extent->value);
    for (int i = 0; i < more.count; i++) {
        more.items[i] = points.items[i % points.count];
        more.items[i].at[coordinate] = (int16_t)(i / points.count);
    }
    return more;
}

Points points_padded(Tiler *tiler, Points points, int multiple) {
    if (points.count % multiple == 0)
        return points;
    Points padded = points_new(tiler, (points.count / multiple + 1) * multiple);
    for (int i = 0; i < padded.count; i++)
        padded.items[i] = i < points.count ? points.items[i] : (Point){.unused = true};
    return padded;
}

int padding_in(Points points) {
    int count = 0;
    for (int i = 0; i < points.count; i++)
        count += points.items[i].unused;
    return count;
}

Point point_seen_by(Tiler *tiler, Expr *e, Point point) {
    for (int i = 0; i < tiler->axes.count; i++)
        if (!set_has(e->free, tiler->axes.items[i]))
            point.at[i] = point.spread[i] = 0;
    return point;
}

static Expr *coordinate_of(Tiler *tiler, const Point *point, int number) {
    Arena *arena = tiler->machine->arena;
    Expr *at = index_constant(arena, point->at[number]);
    if (point->spread[number] == SPREAD_NONE)
        return at;
    Expr *lane = expr_variable(arena, tiler->machine->lane);
    if (point->spread[number] == SPREAD_ROWS)
        return index_add(arena, at, index_div(arena, lane, 4));
    return index_combine(arena, at, point->spread[number] == SPREAD_PAIRS ? 2 : 4,
                         index_mod(arena, lane, 4));
}

Expr *expr_at(Tiler *tiler, Expr *e, const Point *point) {
    Arena *arena = tiler->machine->arena;
    /* Many points agree on the axes that `e` has, and then share the work. */
    Point seen = point_seen_by(tiler, e, *point);
    int32_t key[1 + MOST_AXES] = {e->id};
    for (int i = 0; i < tiler->axes.count; i++)
        key[1 + i] = seen.spread[i] << 16 | seen.at[i];
    Cell *cell = table_cell(arena, &tiler->known, key, sizeof key);
    if (!cell->constant) {
        const Variable *axes[MOST_AXES];
        Expr *values[MOST_AXES];
        int count = 0;
        for (int i = 0; i < tiler->axes.count; i++)
            if (set_has(e->free, tiler->axes.items[i])) {
                axes[count] = tiler->axes.items[i];
                values[count++] = coordinate_of(tiler, point, i);
            }
        cell->constant = expr_substitute(arena, e, count, axes, values);
    }
    return cell->constant;
}
