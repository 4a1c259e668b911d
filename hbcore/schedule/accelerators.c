/* Where a stage may be stored, and the shape that its loops must have on a GPU. */
#include "schedule/schedule.h"

enum { LARGEST_TILE = 1 << 14, LARGEST_MATRIX_TILE = 1 << 18, LARGEST_BLOCK = 1024 };

void apply_store_in(const Step *step) {
    Place place = (Place)step->directive->number;
    if (place == PLACE_MEMORY)
        step_fail(step, "there is no such place");
    hbc_features needs = place == PLACE_AMX_TILES ? HBC_CPU_AMX : HBC_GPU_CUDA;
    if (!(step->schedule->target.features & needs))
        step_fail(step, "the entry's needs lack %s",
                  needs == HBC_CPU_AMX ? "HBC_CPU_AMX" : "HBC_GPU_CUDA");
    if (place == PLACE_SHARED)
        step->stage->plan->in_shared_memory = true;
    else
        step->stage->plan->place = place;
}

void apply_preload(const Step *step) {
    int operands = step->directive->number, both = HBC_PRELOAD_LEFT | HBC_PRELOAD_RIGHT;
    if (step->stage->plan->place != PLACE_AMX_TILES)
        step_fail(step, "the stage is not stored in AMX tiles");
    if (operands < 0 || (operands > both && operands != (both | HBC_PRELOAD_NEXT_STEP)))
        step_fail(step, "the next step can be preloaded only with both operands");
    step->stage->plan->preloads = operands;
}

static bool is_row_major(const Buffer *buffer) {
    bool is_plain = buffer->layout.count == buffer->rank;
    for (int d = 0; is_plain && d < buffer->rank; d++)
        is_plain = buffer->layout.items[d].dimension == d;
    return is_plain;
}

/* It comes after all other directives, which must have left the three stages as they were. */
void apply_blas(const Step *step) {
    const Stage *result = step->stage;
    const Plan *plan = result->plan;
    if (!(step->schedule->target.features & HBC_LIBRARY_CBLAS))
        step_fail(step, "the entry's needs lack HBC_LIBRARY_CBLAS");
    int rank = result->buffer->rank;
    bool is_untouched = plan->loops.count == rank && plan->axes.count == 0 &&
                        plan->loops.items[rank - 2].variable == result->variables[rank - 2] &&
                        plan->loops.items[rank - 1].variable == result->variables[rank - 1] &&
                        !plan->loops.items[rank > 2 ? rank - 3 : 0].fused_with_next &&
                        !plan->has_half_operands && !plan->has_ring;
    for (int i = 0; is_untouched && i < 2; i++) {
        Expr *load = result->body->operands[0]->operands[i];
        const Stage *operand = load->op == OP_LOAD ? load->buffer->stage : NULL;
        is_untouched = operand && operand->is_operand && !operand->plan->has_ring &&
                       operand->plan->compute.owner != result && is_row_major(operand->buffer);
    }
    if (!is_untouched || !is_row_major(result->buffer))
        step_fail(step, "the result's rows and columns cannot be scheduled, nor its operands be "
                        "packed, inlined or computed within it");
    result->plan->calls_blas = true;
}

static int loop_of_kind(const Plan *plan, LoopKind kind) {
    int index = plan->loops.count - 1;
    while (index >= 0 && plan->loops.items[index].kind != kind)
        index--;
    return index;
}

int thread_loop_of(const Plan *plan) {
    int warps = loop_of_kind(plan, LOOP_WARPS);
    return warps >= 0 ? warps : loop_of_kind(plan, LOOP_THREADS);
}

/* 0 if a loop has no fixed extent, and more than the largest block if there are too many. */
int threads_in_block(const Plan *plan) {
    int last = thread_loop_of(plan);
    int64_t threads = plan->loops.items[last].kind == LOOP_WARPS ? WARP_THREADS : 1;
    for (int i = start_of_fusion(plan->loops, last); i <= last; i++) {
        threads *= plan->loops.items[i].extent;
        threads = threads > LARGEST_BLOCK ? LARGEST_BLOCK + 1 : threads;
    }
    return (int)threads;
}

static void check_launch(const Step *step) {
    const Plan *plan = step->stage->plan;
    int blocks = loop_of_kind(plan, LOOP_BLOCKS);
    if (plan->in_shared_memory)
        step_fail(step, "shared memory belongs to a block, so it needs hbc_compute_at");
    if (blocks < 0 || start_of_fusion(plan->loops, blocks) != 0)
        step_fail(step, "it is a launch of its own, so its outermost loop needs hbc_gpu_blocks");
    if (threads_in_block(plan) < 1 || threads_in_block(plan) > LARGEST_BLOCK)
        step_fail(step, "its threads must be inner loops of splits, and at most %d in all",
                  LARGEST_BLOCK);
}

static void check_within_block(const Step *step) {
    const Plan *plan = step->stage->plan, *owner = plan->compute.owner->plan;
    if (!plan->in_shared_memory || loop_of_kind(plan, LOOP_BLOCKS) >= 0)
        step_fail(step, "within another stage it must be inlined, or stored in shared memory and "
                        "have no blocks");
    const Plan *launch = owner;
    while (launch->compute.owner)
        launch = launch->compute.owner->plan;
    if (on_matrix_unit(plan) && thread_loop_of(launch) >= 0 &&
        threads_in_block(launch) % WARP_THREADS != 0)
        step_fail(step, "its block must be whole warps");
    bool in_a_sum = plan->compute.loop >= owner->loops.count;
    /* Only then do all the threads come by together. */
    if (in_a_sum ? owner->compute.owner != NULL : plan->compute.loop >= thread_loop_of(owner))
        step_fail(step, "it must be computed outside the threads of '%s', or in a sum of a launch",
                  plan->compute.owner->buffer->name);
}

static void check_on_gpu(const Step *step) {
    const Plan *plan = step->stage->plan;
    if (plan->has_ring || plan->prefetches.count > 0)
        step_fail(step, "a GPU has no hbc_store_at or hbc_prefetch");
    if (thread_loop_of(plan) < 0)
        step_fail(step, "on a GPU it needs hbc_gpu_threads or hbc_gpu_warps");
    if ((loop_of_kind(plan, LOOP_WARPS) >= 0) != (plan->place == PLACE_FRAGMENTS))
        step_fail(step, "hbc_gpu_warps and storing in fragments go together");
    if (plan->compute.owner)
        check_within_block(step);
    else
        check_launch(step);
}

static void check_tile_size(const Step *step) {
    const Plan *plan = step->stage->plan;
    int largest = on_matrix_unit(plan) ? LARGEST_MATRIX_TILE : LARGEST_TILE;
    double points = 1;
    bool too_long = false;
    for (int i = 0; i < plan->axes.count; i++) {
        points *= (double)plan->axes.items[i].extent;
        too_long |= plan->axes.items[i].extent > LARGEST_TILE;
    }
    if (too_long || points > largest || plan->axes.count > MOST_AXES)
        step_fail(step, "a tile has at most %d axes and %d points", MOST_AXES,
                  too_long ? LARGEST_TILE : largest);
}

void check_on_target(const Step *step) {
    check_tile_size(step);
    check_scan(step);
    if (step->schedule->target.is_gpu)
        check_on_gpu(step);
}
