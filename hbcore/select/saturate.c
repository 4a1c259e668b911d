/* Equality saturation: applies the rules to an e-graph until they add nothing new.
 *
 * A rule removes nothing. It adds its right side to the class that its left side matched. So once
 * commute-product has met mul(a, b), that class holds mul(b, a) as well, and later rules can match
 * either. The order of the rules therefore does not matter, and extract.c chooses afterwards.
 *
 * Each round finds every match, adds what they all give, and then repairs the graph once. Matching
 * backtracks over a list of goals, each of which is a pattern and the class that it must be found
 * in. A hole is bound to its class's representative, on which the rule's conditions are tested. */
#include "select/egraph.h"

/* The limits count work, not time, so that the output is the same on every run. */
enum { MOST_ROUNDS = 24, MOST_ADDED_NODES = 4000 };

/* The patterns that remain to be matched. */
typedef struct Goal {
    const Pattern *pattern;
    int class;
    const struct Goal *next;
} Goal;

typedef struct {
    int rule, class;
    Expr *replacement;
} Match;

typedef struct {
    Graph *graph;
    const ParsedRule *rules;
    Match current;
    Bindings bindings;
    LIST(Match) matches;
} Matcher;

static void match(Matcher *matcher, const Goal *goal);

static void bind_and_match(Matcher *matcher, const Pattern *hole, Expr *value, const Goal *rest) {
    Expr **bound = &matcher->bindings.holes[hole->number], *before = *bound;
    if (before && before != value)
        return;
    *bound = value;
    match(matcher, rest);
    *bound = before;
}

static void match_node(Matcher *matcher, const Goal *goal, const ENode *node) {
    const Pattern *call = goal->pattern;
    if (node->head->op != call->op || node->child_count != call->operands.count)
        return;
    Goal children[MOST_CHILDREN];
    const Goal *rest = goal->next;
    for (int i = node->child_count - 1; i >= 0; i--) {
        children[i] = (Goal){call->operands.items[i], node->children[i], rest};
        rest = &children[i];
    }
    if (call->variable)
        bind_and_match(matcher, call->variable,
                       expr_variable(matcher->graph->arena, node->head->variable), rest);
    else
        match(matcher, rest);
}

static void note_match(Matcher *matcher) {
    Arena *arena = matcher->graph->arena;
    Match found = matcher->current;
    const ParsedRule *rule = &matcher->rules[found.rule];
    if (!conditions_hold(arena, rule->conditions, &matcher->bindings))
        return;
    Expr *representative = matcher->graph->classes.items[found.class].representative;
    found.replacement = pattern_build(arena, rule->to, &matcher->bindings, &representative->type);
    if (found.replacement)
        APPEND(arena, matcher->matches, found);
}

static void match(Matcher *matcher, const Goal *goal) {
    if (!goal) {
        note_match(matcher);
        return;
    }
    const Pattern *pattern = goal->pattern;
    const EClass *class = &matcher->graph->classes.items[goal->class];
    if (pattern->typed && class->representative->type != pattern->type)
        return;
    if (pattern->kind == PATTERN_HOLE)
        bind_and_match(matcher, pattern, class->representative, goal->next);
    if (pattern->kind == PATTERN_NUMBER && expr_is(class->representative, pattern->number))
        match(matcher, goal->next);
    for (int i = 0; pattern->kind == PATTERN_CALL && i < class->nodes.count; i++)
        match_node(matcher, goal, &matcher->graph->nodes.items[class->nodes.items[i]]);
}

static void find_matches(Matcher *matcher, int rule_count) {
    matcher->matches.count = 0;
    for (int rule = 0; rule < rule_count; rule++)
        for (int class = 0; class < matcher->graph->classes.count; class ++) {
            matcher->current = (Match){.rule = rule, .class = class};
            match(matcher, &(Goal){matcher->rules[rule].from, class, NULL});
        }
}

Report saturate(Graph *graph, const ParsedRule *rules, int rule_count) {
    Report report = {.fired = NEW_ARRAY(graph->arena, int, rule_count)};
    Matcher matcher = {.graph = graph, .rules = rules};
    int most_nodes = graph->nodes.count + MOST_ADDED_NODES;
    graph_rebuild(graph);
    while (!report.why_stopped) {
        find_matches(&matcher, rule_count);
        bool grew = false;
        for (int i = 0; i < matcher.matches.count && graph->nodes.count < most_nodes; i++) {
            Match found = matcher.matches.items[i];
            bool merged = graph_merge(graph, found.class, graph_add(graph, found.replacement));
            report.fired[found.rule] += merged;
            grew |= merged;
        }
        graph_rebuild(graph);
        report.rounds++;
        if (graph->nodes.count >= most_nodes)
            report.why_stopped = "stopped at the limit on nodes";
        else if (!grew)
            report.why_stopped = "saturated";
        else if (report.rounds == MOST_ROUNDS)
            report.why_stopped = "stopped at the limit on rounds";
    }
    return report;
}
