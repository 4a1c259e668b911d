/* Where a stage may be stored, and the shape that its loops must have on a GPU. */
#include "schedule/schedule.h"

enum { LARGEST_TILE = 1 << 14, LARGEST_MATRIX_TILE = 1 << 18, LARGEST_BLOCK = 1024 };

void apply_store_in(const Site *site) {
    Place place = (Place)site->directive->number;
    if (place == PLACE_MEMORY)
        fail_at(site, "there is no such place");
    hbc_features needs = place == PLACE_AMX_TILES ? HBC_CPU_AMX : HBC_GPU_CUDA;
    if (!(site->schedule->target.features & needs))
        fail_at(site, "the entry's needs lack %s",
                needs == HBC_CPU_AMX ? "HBC_CPU_AMX" : "HBC_GPU_CUDA");
    if (place == PLACE_SHARED)
        site->stage->mapping->in_shared_memory = true;
    else
        site->stage->mapping->place = place;
}

void apply_preload(const Site *site) {
    int operands = site->directive->number, both = HBC_PRELOAD_LEFT | HBC_PRELOAD_RIGHT;
    if (site->stage->mapping->place != PLACE_AMX_TILES)
        fail_at(site, "the stage is not stored in AMX tiles");
    if (operands < 0 || (operands > both && operands != (both | HBC_PRELOAD_NEXT_STEP)))
        fail_at(site, "the next step can be preloaded only with both operands");
    site->stage->mapping->preloads = operands;
}

static bool is_row_major(const Buffer *buffer) {
    bool is_plain = buffer->layout.count == buffer->rank;
    for (int d = 0; is_plain && d < buffer->rank; d++)
        is_plain = buffer->layout.items[d].dimension == d;
    return is_plain;
}

/* It comes after all other directives, which must have left the three stages as they were. */
void apply_blas(const Site *site) {
    const Stage *result = site->stage;
    const Mapping *mapping = result->mapping;
    if (!(site->schedule->target.features & HBC_LIBRARY_CBLAS))
        fail_at(site, "the entry's needs lack HBC_LIBRARY_CBLAS");
    int rank = result->buffer->rank;
    bool is_untouched = mapping->loops.count == rank && mapping->axes.count == 0 &&
                        mapping->loops.items[rank - 2].variable == result->variables[rank - 2] &&
                        mapping->loops.items[rank - 1].variable == result->variables[rank - 1] &&
                        !mapping->loops.items[rank > 2 ? rank - 3 : 0].fused_with_next &&
                        !mapping->has_half_operands && !mapping->has_ring;
    for (int i = 0; is_untouched && i < 2; i++) {
        Expr *load = result->body->operands[0]->operands[i];
        const Stage *operand = load->op == OP_LOAD ? load->buffer->stage : NULL;
        is_untouched = operand && operand->is_operand && !operand->mapping->has_ring &&
                       operand->mapping->compute.owner != result && is_row_major(operand->buffer);
    }
    if (!is_untouched || !is_row_major(result->buffer))
        fail_at(site, "the result's rows and columns cannot be scheduled, nor its operands be "
                      "packed, inlined or computed within it");
    result->mapping->calls_blas = true;
}

static int loop_of_kind(const Mapping *mapping, LoopKind kind) {
    int index = mapping->loops.count - 1;
    while (index >= 0 && mapping->loops.items[index].kind != kind)
        index--;
    return index;
}

int thread_loop_of(const Mapping *mapping) {
    int warps = loop_of_kind(mapping, LOOP_WARPS);
    return warps >= 0 ? warps : loop_of_kind(mapping, LOOP_THREADS);
}

/* 0 if a loop has no fixed extent, and more than the largest block if there are too many. */
int threads_in_block(const Mapping *mapping) {
    int last = thread_loop_of(mapping);
    int64_t threads = mapping->loops.items[last].kind == LOOP_WARPS ? WARP_THREADS : 1;
    for (int i = start_of_fusion(mapping->loops, last); i <= last; i++) {
        threads *= mapping->loops.items[i].extent;
        threads = threads > LARGEST_BLOCK ? LARGEST_BLOCK + 1 : threads;
    }
    return (int)threads;
}

static void check_launch(const Site *site) {
    const Mapping *mapping = site->stage->mapping;
    int blocks = loop_of_kind(mapping, LOOP_BLOCKS);
    if (mapping->in_shared_memory)
        fail_at(site, "shared memory belongs to a block, so it needs hbc_compute_at");
    if (blocks < 0 || start_of_fusion(mapping->loops, blocks) != 0)
        fail_at(site, "it is a launch of its own, so its outermost loop needs hbc_gpu_blocks");
    if (threads_in_block(mapping) < 1 || threads_in_block(mapping) > LARGEST_BLOCK)
        fail_at(site, "its threads must be inner loops of splits, and at most %d in all",
                LARGEST_BLOCK);
}

static void check_within_block(const Site *site) {
    const Mapping *mapping = site->stage->mapping, *owner = mapping->compute.owner->mapping;
    if (!mapping->in_shared_memory || loop_of_kind(mapping, LOOP_BLOCKS) >= 0)
        fail_at(site, "within another stage it must be inlined, or stored in shared memory and "
                      "have no blocks");
    const Mapping *launch = owner;
    while (launch->compute.owner)
        launch = launch->compute.owner->mapping;
    if (on_matrix_unit(mapping) && thread_loop_of(launch) >= 0 &&
        threads_in_block(launch) % WARP_THREADS != 0)
        fail_at(site, "its block must be whole warps");
    bool in_a_sum = mapping->compute.loop >= owner->loops.count;
    /* Only then do all the threads come by together. */
    if (in_a_sum ? owner->compute.owner != NULL : mapping->compute.loop >= thread_loop_of(owner))
        fail_at(site, "it must be computed outside the threads of '%s', or in a sum of a launch",
                mapping->compute.owner->buffer->name);
}

static void check_on_gpu(const Site *site) {
    const Mapping *mapping = site->stage->mapping;
    if (mapping->has_ring || mapping->prefetches.count > 0)
        fail_at(site, "a GPU has no hbc_store_at or hbc_prefetch");
    if (thread_loop_of(mapping) < 0)
        fail_at(site, "on a GPU it needs hbc_gpu_threads or hbc_gpu_warps");
    if ((loop_of_kind(mapping, LOOP_WARPS) >= 0) != (mapping->place == PLACE_FRAGMENTS))
        fail_at(site, "hbc_gpu_warps and storing in fragments go together");
    if (mapping->compute.owner)
        check_within_block(site);
    else
        check_launch(site);
}

static void check_tile_size(const Site *site) {
    const Mapping *mapping = site->stage->mapping;
    int largest = on_matrix_unit(mapping) ? LARGEST_MATRIX_TILE : LARGEST_TILE;
    double points = 1;
    bool too_long = false;
    for (int i = 0; i < mapping->axes.count; i++) {
        points *= (double)mapping->axes.items[i].extent;
        too_long |= mapping->axes.items[i].extent > LARGEST_TILE;
    }
    if (too_long || points > largest || mapping->axes.count > MOST_AXES)
        fail_at(site, "a tile has at most %d axes and %d points", MOST_AXES,
                too_long ? LARGEST_TILE : largest);
}

void check_on_target(const Site *site) {
    check_tile_size(site);
    check_scan(site);
    if (site->schedule->target.is_gpu)
        check_on_gpu(site);
}
