#include "lower/program.h"

#include <inttypes.h>

Statement *statement_new(Arena *arena, StatementKind kind, Stage *stage) {
    Statement *statement = NEW(arena, Statement);
    *statement = (Statement){.kind = kind, .stage = stage};
    return statement;
}

Realisation *realisation_of(Program *program, const Stage *stage) {
    Cell *cell = table_cell_for(program->arena, &program->realisations, stage);
    if (!cell->pointer)
        cell->pointer = NEW(program->arena, Realisation);
    return cell->pointer;
}

bool is_rule_disabled(const Program *program, const char *name) {
    return names_have(names_in(program->arena, program->schedule->request->disabled_rules), name);
}

static void visit_all(Program *program, Statements list, StatementKind kind,
                      void (*visit)(Program *, Statement *)) {
    for (int i = 0; i < list.count; i++) {
        visit_all(program, list.items[i]->body, kind, visit);
        visit_all(program, list.items[i]->otherwise, kind, visit);
        if (list.items[i]->kind == kind)
            visit(program, list.items[i]);
    }
}

void program_visit(Program *program, StatementKind kind, void (*visit)(Program *, Statement *)) {
    visit_all(program, program->body, kind, visit);
}

typedef struct {
    Arena *arena;
    Text text;
    int indent;
} Printer;

static void print_line(Printer *printer, const char *format, ...) HBC_PRINTF(2, 3);

static void print_line(Printer *printer, const char *format, ...) {
    text_add(printer->arena, &printer->text, "%*s", 2 * printer->indent, "");
    va_list arguments;
    va_start(arguments, format);
    text_add_list(printer->arena, &printer->text, format, arguments);
    va_end(arguments);
    text_add(printer->arena, &printer->text, "\n");
}

static const char *interval_text(Arena *arena, Interval interval) {
    return formatted(arena, "%s .. %s", expr_text(arena, interval.first),
                     expr_text(arena, interval.last));
}

static void print_for(Printer *printer, const Statement *loop) {

    for (int i = 0; i < loop->counters.count; i++) {
        Counter counter = loop->counters.items[i];
        print_line(printer, "%s %s in %s", i ? "fused with" : loop_kind_name(loop->loop_kind),
                   counter.variable->name, interval_text(printer->arena, counter.range));
    }
}

static const char *layout_text(Arena *arena, const Buffer *buffer) {
    Text text = {0};
    for (int i = 0; i < buffer->layout.count; i++) {
        LayoutLevel term = buffer->layout.items[i];
        text_join(arena, &text, ", ", buffer->stage->variables[term.dimension]->name);
        if (term.divisor > 1)
            text_add(arena, &text, "/%" PRId64, term.divisor);
        if (term.modulus)
            text_add(arena, &text, "%%%" PRId64, term.modulus);
    }
    return text_string(&text);
}

static void print_allocation(Printer *printer, const Statement *allocation) {
    for (int i = 0; i < allocation->buffers.count; i++) {
        const Buffer *buffer = allocation->buffers.items[i];
        print_line(printer, "%s %s: %s[%s]", allocation->is_folded ? "constant" : "allocate",
                   buffer->name, hbc_type_name(buffer->type), layout_text(printer->arena, buffer));
    }
    for (int d = 0; d < allocation->stage->buffer->rank; d++)
        print_line(printer, "  %s in %s%s", allocation->stage->variables[d]->name,
                   interval_text(printer->arena, allocation->box.sides[d]),
                   allocation->ring && allocation->ring->dimension == d ? ", as a ring" : "");
}

static void print_tile(Printer *printer, const Statement *tile) {
    Arena *arena = printer->arena;
    Text axes = {0};
    for (int i = 0; i < tile->axes.count; i++)
        text_add(arena, &axes, "%s %s < %" PRId64, i ? "," : "", tile->axes.items[i]->name,
                 tile->axes.items[i]->extent->value);
    print_line(printer, "%stile%s", tile->at_edge ? "guarded " : "", text_string(&axes));
    for (int i = 0; i < tile->prefetches.count; i++)
        print_line(printer, "  prefetch %s", expr_text(arena, tile->prefetches.items[i]));
    for (int i = 0; i < tile->stores.count; i++)
        print_line(printer, "  %s = %s", expr_text(arena, tile->stores.items[i].target),
                   expr_text(arena, tile->stores.items[i].value));
}

static void print_statements(Printer *printer, Statements list) {
    printer->indent++;
    for (int i = 0; i < list.count; i++) {
        const Statement *statement = list.items[i];
        switch (statement->kind) {
        case STATEMENT_FOR: print_for(printer, statement); break;
        case STATEMENT_IF:
            print_line(printer, "if %s", expr_text(printer->arena, statement->condition));
            break;
        case STATEMENT_RING:
            print_line(printer, "%s %s",
                       statement->ring->dimension == NO_DIMENSION ? "table" : "ring of",
                       statement->stage->buffer->name);
            break;
        case STATEMENT_ALLOCATE: print_allocation(printer, statement); break;
        case STATEMENT_SUM_STEP:
            print_line(printer, "first, in each step of %s", statement->sum->name);
            break;
        case STATEMENT_BARRIER: print_line(printer, "barrier"); break;
        case STATEMENT_BLAS:
            print_line(printer, "cblas_sgemm for %s", statement->stage->buffer->name);
            break;
        case STATEMENT_TILE: print_tile(printer, statement); break;
        }
        print_statements(printer, statement->body);
        if (statement->otherwise.count)
            print_line(printer, "else");
        print_statements(printer, statement->otherwise);
    }
    printer->indent--;
}

const char *program_text(const Program *program) {
    Arena *arena = program->arena;
    Printer printer = {.arena = arena, .indent = program->body.count ? -1 : 0};
    print_statements(&printer, program->body);
    for (int i = 0; program->body.count == 0 && i < program->algorithm->stages.count; i++) {
        const Stage *stage = program->algorithm->stages.items[i];
        print_line(&printer, "%s = %s", expr_text(arena, stage_load(arena, stage, stage->buffer)),
                   expr_text(arena, stage->body));
    }
    return text_string(&printer.text);
}
