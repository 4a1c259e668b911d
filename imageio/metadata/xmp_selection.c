/* XMP is RDF in XML: rdf:RDF holds descriptions, whose attributes and elements are the properties.
 * Expat parses the old packet, and the wanted properties are written into one new description, with
 * the usual prefixes. Comments, padding and stray text stay behind.
 *
 * An element is written as soon as it opens, and taken back if it closes without having got a
 * value. So a list whose items were all left out goes too. */
#include "metadata/selection.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define OPENING                                                                                    \
    "<?xpacket begin=\"\xef\xbb\xbf\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>"                           \
    "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"%s\">"                             \
    "<rdf:Description rdf:about=\"\""
#define ENDING "</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end=\"w\"?>"

enum { SEPARATOR = '\n', LONGEST_NAME = 255, LONGEST_PREFIX = 31, MOST_SPACES = 64 };
/* The depth within rdf:RDF. */
enum { IN_RDF = 1, IN_DESCRIPTION, IN_PROPERTY, DEEPEST = 32 };
/* An element or an attribute costs one unit of work, and so does a piece of text or so many of its
 * bytes. The limit is far over what programs write, and is reached in a fraction of a second. */
enum { MOST_WORK = 250000, BYTES_A_UNIT = 16 };

typedef struct {
    char space[LONGEST_NAME + 1], local[LONGEST_NAME + 1], prefix[LONGEST_PREFIX + 1];
} xml_name;

typedef struct {
    long size;
    size_t value_count, space_count;
} progress;

typedef struct {
    hbi_selection *selection;
    const hbi_xmp_additions *additions;
    bool is_present[HBC_COUNT(((hbi_xmp_additions *)0)->items)];

    FILE *body;
    size_t value_count;
    xml_name spaces[MOST_SPACES]; /* that the body uses */
    size_t space_count;

    XML_Parser parser;
    size_t work;
    int depth, skipped_depth;
    progress before[DEEPEST + 1]; /* each open element */
    hbi_blob text;
    bool is_leaf, has_ended, has_failed;
} builder;

/* Writing */

/* XML has no way to write an escape, nor the two characters that end the first plane. */
static void write_escaped(FILE *stream, hbi_blob text) {
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.bytes + i;
        if (text.size - i >= 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)
            i += 2;
        else if (strchr("<>&\"\t\r\n", *at))
            fprintf(stream, "&#%d;", *at);
        else if (*at >= ' ')
            fputc(*at, stream);
    }
}

static hbi_blob view_of(const char *text) {
    return (hbi_blob){(uint8_t *)text, strlen(text)};
}

static bool is_prefix_free(const builder *out, const char *prefix) {
    for (size_t i = 0; i < out->space_count; i++)
        if (strcmp(out->spaces[i].prefix, prefix) == 0)
            return false;
    return *prefix && !hbi_xmp_space_of(prefix) && strcmp(prefix, "x") != 0;
}

/* Returns the prefix to write, or NULL if there are too many namespaces. */
static const char *use_space(builder *out, const xml_name *name) {
    for (size_t i = 0; i < out->space_count; i++)
        if (strcmp(out->spaces[i].space, name->space) == 0)
            return out->spaces[i].prefix;
    if (out->space_count == MOST_SPACES) {
        out->selection->omissions |= HBI_OMITTED_LARGE;
        return NULL;
    }
    xml_name *used = &out->spaces[out->space_count];
    const char *usual = hbi_xmp_prefix_of(name->space);
    *used = *name;
    if (usual)
        snprintf(used->prefix, sizeof used->prefix, "%s", usual);
    for (int i = 1; !usual && !is_prefix_free(out, used->prefix); i++)
        snprintf(used->prefix, sizeof used->prefix, "ns%d", i);
    out->space_count++;
    return used->prefix;
}

static progress progress_of(const builder *out) {
    return (progress){ftell(out->body), out->value_count, out->space_count};
}

static void take_back(builder *out, progress before) {
    fseek(out->body, before.size, SEEK_SET);
    out->value_count = before.value_count;
    out->space_count = before.space_count;
}

static void mark_present(builder *out, const char *prefix, const char *name) {
    for (size_t i = 0; i < out->additions->count; i++) {
        const hbi_xmp_addition *it = &out->additions->items[i];
        out->is_present[i] |= strcmp(it->prefix, prefix) == 0 && strcmp(it->name, name) == 0;
    }
}

/* Only a list takes more than the first of its texts. */
static void write_addition(builder *out, const hbi_xmp_addition *it) {
    static const struct {
        const char *opening, *item_opening, *item_ending, *ending;
    } forms[] = {
        [HBI_XMP_SIMPLE] = {"", "", "", ""},
        [HBI_XMP_ALT] = {"<rdf:Alt>", "<rdf:li xml:lang=\"x-default\">", "</rdf:li>", "</rdf:Alt>"},
        [HBI_XMP_SEQ] = {"<rdf:Seq>", "<rdf:li>", "</rdf:li>", "</rdf:Seq>"},
        [HBI_XMP_BAG] = {"<rdf:Bag>", "<rdf:li>", "</rdf:li>", "</rdf:Bag>"},
    };
    xml_name name = {0};
    snprintf(name.space, sizeof name.space, "%s", hbi_xmp_space_of(it->prefix));
    if (!use_space(out, &name))
        return;
    fprintf(out->body, "<%s:%s>%s", it->prefix, it->name, forms[it->form].opening);
    hbi_blob rest = it->texts;
    do {
        hbi_blob text = view_of((const char *)rest.bytes);
        fputs(forms[it->form].item_opening, out->body);
        write_escaped(out->body, text);
        fputs(forms[it->form].item_ending, out->body);
        rest = hbi_blob_after(rest, text.size + 1);
    } while (rest.size > 0 && it->form >= HBI_XMP_SEQ);
    fprintf(out->body, "%s</%s:%s>", forms[it->form].ending, it->prefix, it->name);
}

/* Reading */

static bool can_afford(builder *out, size_t bytes) {
    out->work += 1 + bytes / BYTES_A_UNIT;
    if (out->work > MOST_WORK)
        XML_StopParser(out->parser, XML_FALSE);
    return out->work <= MOST_WORK;
}

/* Expat gives the namespace, the name and the prefix, of which only the name is always there. */
static xml_name split(const char *expanded) {
    xml_name name = {0};
    if (sscanf(expanded, "%255[^\n]\n%255[^\n]\n%31s", name.space, name.local, name.prefix) < 2 ||
        strlen(name.local) == LONGEST_NAME)
        return (xml_name){0};
    if (strlen(name.prefix) == LONGEST_PREFIX)
        *name.prefix = '\0';
    return name;
}

static bool is_named(const xml_name *name, const char *prefix, const char *local) {
    return strcmp(name->local, local) == 0 && strcmp(name->space, hbi_xmp_space_of(prefix)) == 0;
}

/* Returns the prefix to write, or NULL if the property is not wanted. */
static const char *admit(builder *out, const xml_name *name, bool at_top) {
    const char *usual = hbi_xmp_prefix_of(name->space);
    if (usual && (strcmp(usual, "rdf") == 0 || strcmp(usual, "xml") == 0))
        return at_top ? NULL : usual;
    return hbi_keeps_xmp_property(out->selection->kinds, name->space, name->local, at_top)
               ? use_space(out, name)
               : NULL;
}

static bool is_fit_value(const builder *out, hbi_blob value) {
    size_t blanks = 0;
    while (blanks < value.size && strchr(BLANKS, value.bytes[blanks]))
        blanks++;
    return blanks < value.size && hbi_may_copy_text(out->selection, value);
}

static void copy_attribute(builder *out, const xml_name *name, hbi_blob value, bool at_top) {
    bool is_label = is_named(name, "rdf", "about") || is_named(name, "rdf", "nodeID");
    size_t space_count = out->space_count;
    const char *prefix = is_label ? NULL : admit(out, name, at_top);
    if (!prefix || !can_afford(out, value.size) || !is_fit_value(out, value)) {
        out->space_count = space_count;
        return;
    }
    fprintf(out->body, at_top ? "<%s:%s>" : " %s:%s=\"", prefix, name->local);
    write_escaped(out->body, value);
    if (at_top) {
        fprintf(out->body, "</%s:%s>", prefix, name->local);
        mark_present(out, prefix, name->local);
    } else {
        fputc('"', out->body);
    }
    out->value_count += !is_named(name, "xml", "lang") && !is_named(name, "rdf", "parseType");
}

static void copy_attributes(builder *out, const char **attributes, bool at_top) {
    for (; *attributes; attributes += 2) {
        xml_name name = split(attributes[0]);
        copy_attribute(out, &name, view_of(attributes[1]), at_top);
    }
}

static bool open_property(builder *out, const xml_name *name, const char **attributes) {
    progress before = progress_of(out);
    const char *prefix =
        out->depth < DEEPEST ? admit(out, name, out->depth == IN_DESCRIPTION) : NULL;
    if (!prefix)
        return false;
    out->before[++out->depth] = before;
    fprintf(out->body, "<%s:%s", prefix, name->local);
    copy_attributes(out, attributes, false);
    fputc('>', out->body);
    return true;
}

static void close_property(builder *out, const xml_name *name) {
    if (out->is_leaf && is_fit_value(out, out->text)) {
        write_escaped(out->body, out->text);
        out->value_count++;
    }
    progress before = out->before[out->depth];
    if (out->value_count == before.value_count) {
        take_back(out, before);
        return;
    }
    const char *prefix = admit(out, name, false);
    fprintf(out->body, "</%s:%s>", prefix, name->local);
    if (out->depth == IN_PROPERTY)
        mark_present(out, prefix, name->local);
}

static void start_element(void *data, const char *expanded_name, const char **attributes) {
    builder *out = data;
    out->is_leaf = false;
    if (out->skipped_depth > 0 || !can_afford(out, 0)) {
        out->skipped_depth++;
        return;
    }
    xml_name name = split(expanded_name);
    if (out->depth == 0) {
        out->depth = is_named(&name, "rdf", "RDF");
    } else if (out->depth == IN_RDF) {
        out->depth++;
        copy_attributes(out, attributes, true);
    } else {
        out->is_leaf = open_property(out, &name, attributes);
        out->skipped_depth = !out->is_leaf;
        out->text.size = 0;
    }
}

/* Parsing stops at the end of rdf:RDF, since writers leave all sorts of padding after it. */
static void end_element(void *data, const char *expanded_name) {
    builder *out = data;
    if (out->skipped_depth > 0) {
        out->skipped_depth--;
    } else if (out->depth >= IN_PROPERTY) {
        xml_name name = split(expanded_name);
        close_property(out, &name);
        out->depth--;
    } else if (out->depth > 0 && --out->depth == 0) {
        out->has_ended = true;
        XML_StopParser(out->parser, XML_FALSE);
    }
    out->is_leaf = false;
}

static void gather_text(void *data, const char *text, int size) {
    builder *out = data;
    if (out->is_leaf && can_afford(out, size) &&
        !hbi_blob_append(&out->text, text, size, out->selection->error))
        out->has_failed = true;
}

/* Expat repeats a namespace in every name that uses it, so a long one would take minutes. */
static void check_space(void *data, const char *prefix, const char *space) {
    (void)prefix;
    if (space && (strlen(space) > LONGEST_NAME || strpbrk(space, BLANKS)))
        XML_StopParser(((builder *)data)->parser, XML_FALSE);
}

/* XMP allows none, and its entities could make a small packet huge. */
static void refuse_doctype(void *data, const char *name, const char *system_id,
                           const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((builder *)data)->parser, XML_FALSE);
}

static void copy_wanted(builder *out, hbi_blob old) {
    /* Expat reads all of a tag's attributes before it reports any, so they are charged first. */
    for (size_t i = 0; i < old.size; i++)
        out->work += old.bytes[i] == '=';
    XML_SetUserData(out->parser, out);
    XML_SetReturnNSTriplet(out->parser, XML_TRUE);
    XML_SetElementHandler(out->parser, start_element, end_element);
    XML_SetCharacterDataHandler(out->parser, gather_text);
    XML_SetStartNamespaceDeclHandler(out->parser, check_space);
    XML_SetStartDoctypeDeclHandler(out->parser, refuse_doctype);
    if (out->work <= MOST_WORK)
        XML_Parse(out->parser, (const char *)old.bytes, (int)old.size, XML_TRUE);
    if (out->has_ended && out->work <= MOST_WORK)
        return;
    out->selection->omissions |= out->work > MOST_WORK ? HBI_OMITTED_LARGE : HBI_OMITTED_BROKEN;
    take_back(out, (progress){0});
    memset(out->is_present, 0, sizeof out->is_present);
}

/* The whole packet */

static FILE *open_blob(hbi_blob *blob) {
    return open_memstream((char **)&blob->bytes, &blob->size);
}

static bool close_blob(FILE *stream) {
    bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}

static bool write_body(builder *out, hbi_blob old, hbi_blob *body) {
    out->body = open_blob(body);
    if (!out->body)
        return false;
    if (old.size > 0)
        copy_wanted(out, old);
    for (size_t i = 0; i < out->additions->count; i++)
        if (!out->is_present[i] && out->additions->items[i].texts.size > 0)
            write_addition(out, &out->additions->items[i]);
    return close_blob(out->body) && !out->has_failed;
}

static bool write_packet(const builder *out, hbi_blob body, hbi_blob *xmp) {
    FILE *stream = open_blob(xmp);
    if (!stream)
        return false;
    fprintf(stream, OPENING, hbi_xmp_space_of("rdf"));
    for (size_t i = 0; i < out->space_count; i++) {
        fprintf(stream, " xmlns:%s=\"", out->spaces[i].prefix);
        write_escaped(stream, view_of(out->spaces[i].space));
        fputc('"', stream);
    }
    fprintf(stream, ">%.*s" ENDING, (int)body.size, body.bytes);
    return close_blob(stream);
}

bool hbi_select_xmp(hbi_selection *selection, hbi_blob old, const hbi_xmp_additions *additions,
                    hbi_blob *xmp) {
    builder out = {selection, additions, .parser = XML_ParserCreateNS(NULL, SEPARATOR)};
    hbi_blob body = {0};
    *xmp = (hbi_blob){0};
    bool done = out.parser && write_body(&out, old, &body) &&
                (body.size == 0 || write_packet(&out, body, xmp));
    XML_ParserFree(out.parser);
    hbi_blob_clear(&out.text);
    hbi_blob_clear(&body);
    return done || hbc_fail(selection->error, HBC_ERROR_SYSTEM, "out of memory");
}

hbi_blob *hbi_xmp_add(hbi_xmp_additions *additions, const char *prefix, const char *name,
                      hbi_xmp_form form) {
    hbi_xmp_addition *it = additions->items, *end = it + additions->count;
    while (it < end && (strcmp(it->prefix, prefix) != 0 || strcmp(it->name, name) != 0))
        it++;
    if (it == end)
        additions->items[additions->count++] = (hbi_xmp_addition){prefix, name, form};
    return &it->texts;
}

void hbi_xmp_clear_additions(hbi_xmp_additions *additions) {
    for (; additions->count > 0; additions->count--)
        hbi_blob_clear(&additions->items[additions->count - 1].texts);
}
