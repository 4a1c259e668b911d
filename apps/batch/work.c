#include "work.h"

#include "interruption.h"
#include "job.h"
#include "packer.h"
#include "parallel.h"
#include "printable.h"

#include <stdlib.h>

typedef struct {
    run *batch;
    lane *lanes;
    int lane_count;
    packer *packs; /* may be NULL */
} crew;

/* With fewer inputs than threads, the spare ones go to the workers. */
static crew new_crew(run *batch) {
    size_t waiting = count_items(&batch->list, ITEM_WAITING);
    int threads = batch->settings->threads, count = threads;
    if (waiting < (size_t)count)
        count = waiting > 0 ? (int)waiting : 1;
    lane *lanes = allocated(calloc(count, sizeof *lanes));
    for (int i = 0; i < count; i++)
        open_lane(&lanes[i], batch, threads / count);
    return (crew){batch, lanes, count, batch->outputs.packing ? new_packer(batch) : NULL};
}

static void free_crew(crew *all, hbc_error *fault) {
    for (lane *each = all->lanes; each < all->lanes + all->lane_count; each++) {
        if (each->fatal.status != HBC_OK)
            *fault = each->fatal;
        close_lane(each, all->batch);
    }
    free(all->lanes);
    if (all->packs)
        free_packer(all->packs, fault);
}

static bool take_turn(void *shared, size_t index, int thread) {
    const crew *all = shared;
    item *input = &all->batch->list.items[index];
    if (all->packs && !wait_for_room(all->packs, input))
        return false;
    bool is_over =
        input->state != ITEM_WAITING || process_item(all->batch, &all->lanes[thread], input);
    if (all->packs && is_over)
        return hand_in(all->packs, input);
    if (all->packs)
        stop_packing(all->packs);
    else if (is_over)
        settle_item(&all->batch->book, input);
    return is_over;
}

/* Inputs that are under way are dropped, since one may take minutes or wait on a pipe. */
static void tidy_up(void *shared) {
    const crew *all = shared;
    run *batch = all->batch;
    for (int i = 0; i < all->lane_count; i++)
        abandon_lane(&all->lanes[i], batch);
    freeze_ledger(&batch->book);
    say(&batch->screen, "interrupted%s", batch->journals ? "; add --resume to go on" : "");
    if (!batch->settings->quiet && batch->list.count > 1)
        print_summary(&batch->book, batch->settings);
}

/* A run that stops once it has written a file can no longer say that nothing was done. */
static void fail_the_rest(run *batch, const hbc_error *fault) {
    clear_progress(&batch->screen);
    print_error(batch->app->name, fault);
    const item_list *list = &batch->list;
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->state == ITEM_WAITING || (input->state == ITEM_DONE && !input->had_turn))
            fail_item(input, "not done, since the run stopped");
        if (!input->had_turn)
            settle_item(&batch->book, input);
    }
}

bool work_through_items(run *batch, hbc_error *error) {
    crew all = new_crew(batch);
    begin_stage(&batch->screen, STAGE_WORKING, batch->list.count);
    watch_for_interruption(tidy_up, &all);
    bool finished = run_in_parallel(take_turn, &all, batch->list.count, all.lane_count);
    stop_watching();
    finished = finished && (!all.packs || finish_packing(all.packs));
    batch->was_cut_short = !finished;
    free_crew(&all, error);
    bool has_written = batch->book.counts[ITEM_DONE] > batch->book.done_earlier;
    if (!finished && has_written)
        fail_the_rest(batch, error);
    return finished || has_written;
}
