/* The pass that chooses instructions: one e-graph for each stage's tile. */
#include "select/cases.h"
#include "select/narrow.h"
#include "select/producers.h"

typedef LIST(ParsedRule) RuleSet;

static bool applies(const Program *program, const Mapping *mapping, const Rule *rule) {
    hbc_features features = program->schedule->target.features;
    return !(rule->needs & ~features) &&
           !(rule->is_portable && features & (HBC_CPU_AVX2 | HBC_GPU_CUDA)) &&
           (mapping->inexact || !rule->inexact) &&
           (rule->place == PLACE_MEMORY || rule->place == mapping->place);
}

static RuleSet rules_in_force(const Program *program, const Mapping *mapping) {
    Arena *arena = program->arena;
    Names disabled = names_in(arena, program->schedule->request->disabled_rules);
    Text listing = {0};
    text_add(arena, &listing, PRODUCTS_RULE ", " PROPAGATION_RULE ", " TOEPLITZ_RULE);
    Names all = names_in(arena, listing.bytes);
    RuleSet rules = {0};
    for (size_t i = 0; i < family_count; i++)
        for (size_t j = 0; j < families[i]->count; j++) {
            const Rule *rule = &families[i]->rules[j];
            APPEND(arena, all, rule->name);
            text_join(arena, &listing, ", ", rule->name);
            if (applies(program, mapping, rule) && !names_have(disabled, rule->name))
                APPEND(arena, rules, rule_parse(arena, rule));
        }
    for (int i = 0; i < disabled.count; i++)
        if (!names_have(all, disabled.items[i]))
            arena_raise(arena, HBC_ERROR_ARGUMENT, "there is no rule '%s'; the rules are %s",
                        disabled.items[i], listing.bytes);
    return rules;
}

static void explain(Program *program, const Statement *tile, RuleSet rules, Report report,
                    int node_count) {
    Arena *arena = program->arena;
    Text *text = &program->explanation;
    text_add(arena, text, "\nstage %s: %s after %d round%s, with %d nodes\n",
             tile->stage->buffer->name, report.why_stopped, report.rounds,
             report.rounds == 1 ? "" : "s", node_count);
    for (int i = 0; i < rules.count; i++)
        if (report.fired[i])
            text_add(arena, text, "  rule %s x %d\n", rules.items[i].rule->name, report.fired[i]);
    Names mnemonics = {0};
    for (int i = 0; i < tile->stores.count; i++) {
        Store store = tile->stores.items[i];
        Exprs chosen = expr_find(arena, store.value, OP_INSTRUCTION);
        for (int j = 0; j < chosen.count; j++)
            if (!names_have(mnemonics, chosen.items[j]->instruction->mnemonic))
                APPEND(arena, mnemonics, chosen.items[j]->instruction->mnemonic);
    }
    for (int i = 0; i < mnemonics.count; i++)
        text_add(arena, text, "  instruction %s\n", mnemonics.items[i]);
}

static void select_tile(Program *program, Statement *tile) {
    RuleSet rules = rules_in_force(program, tile->stage->mapping);
    Site site = {program->arena, program->schedule, program->algorithm, NULL, tile->stage};
    Graph graph = {.arena = program->arena};
    for (int i = 0; i < tile->stores.count; i++) {
        Store *store = &tile->stores.items[i];
        store->value = in_cases(program, tile, store->value);
        graph_add(&graph, store->value);
    }
    for (int i = 0; i < tile->stores.count; i++)
        offer_narrow_forms(&graph, tile->stores.items[i].value, program->schedule->target);
    Report report = saturate(&graph, rules.items, rules.count);
    Expr **best = extract(&graph, program->schedule->target);
    for (int i = 0; i < tile->stores.count; i++) {
        Store *store = &tile->stores.items[i];
        Expr *chosen = move_into_producers(program, best[graph_add(&graph, store->value)]);
        check_matrix_products(&site, store->value, chosen);
        store->value = chosen;
    }
    explain(program, tile, rules, report, graph.nodes.count);
}

void select_instructions(Program *program) {
    /* Readers go first, as they may hand work to their producers. */
    for (int i = program->algorithm->stages.count - 1; i >= 0; i--) {
        const Stage *stage = program->algorithm->stages.items[i];
        if (stage->mapping->calls_blas)
            continue;
        drop_unread_store(program, stage);
        select_tile(program, realisation_of(program, stage)->tile);
        if (stage->scan)
            select_tile(program, realisation_of(program, stage)->start);
    }
}
