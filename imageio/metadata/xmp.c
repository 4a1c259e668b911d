/* A property is an attribute or an element. Expat resolves their names and says where each tag
 * lies, and the text between the unwanted ones is copied. */
#include "metadata/metadata.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#define ADOBE "http://ns.adobe.com/"
#define APPLE "http://ns.apple.com/"
#define GOOGLE "http://ns.google.com/photos/"

/* Both strings match whatever starts with them. */
typedef struct {
    const char *space, *name;
    unsigned topic;
} rule;

static const rule rules[] = {
    {ADOBE "xap/1.0/", "Thumbnails", HBI_XMP_PREVIEW},
    {ADOBE "xap/1.0/g/img/", "", HBI_XMP_PREVIEW},
    {ADOBE "hdr-gain-map/", "", HBI_XMP_GAIN_MAP},
    {APPLE "HDRGainMap/", "", HBI_XMP_GAIN_MAP},
    {APPLE "depthData/", "", HBI_XMP_DEPTH_MAP},
    {GOOGLE "1.0/depthmap/", "", HBI_XMP_DEPTH_MAP},
    {GOOGLE "dd/", "", HBI_XMP_DEPTH_MAP},
    {GOOGLE "1.0/camera/", "MotionPhoto", HBI_XMP_VIDEO},
    {GOOGLE "1.0/camera/", "MicroVideo", HBI_XMP_VIDEO},
    {GOOGLE "1.0/camera/", "RelitInputImage", HBI_XMP_ATTACHMENT},
    {GOOGLE "1.0/container/", "", HBI_XMP_ATTACHMENT},
    {GOOGLE "1.0/image/", "", HBI_XMP_ATTACHMENT},
    {APPLE "pixeldatainfo/", "", HBI_XMP_ATTACHMENT},
    {ADOBE "xmp/note/", "", HBI_XMP_EXTENSION},
    {GOOGLE "1.0/audio/", "", HBI_XMP_EXTENSION},
    {ADOBE "photoshop/1.0/", "ICCProfile", HBI_XMP_COLOUR},
    {ADOBE "photoshop/1.0/", "ColorMode", HBI_XMP_COLOUR},
    {ADOBE "exif/1.0/", "ColorSpace", HBI_XMP_COLOUR},
    {ADOBE "exif/1.0/", "Gamma", HBI_XMP_COLOUR},
    {"http://cipa.jp/exif/1.0/", "Gamma", HBI_XMP_COLOUR},
    {"http://cipa.jp/exif/1.0/", "InteroperabilityIndex", HBI_XMP_COLOUR},
    {ADOBE "tiff/1.0/", "WhitePoint", HBI_XMP_COLOUR},
    {ADOBE "tiff/1.0/", "PrimaryChromaticities", HBI_XMP_COLOUR},
    {ADOBE "tiff/1.0/", "TransferFunction", HBI_XMP_COLOUR},
    {ADOBE "tiff/1.0/", "XResolution", HBI_XMP_RESOLUTION},
    {ADOBE "tiff/1.0/", "YResolution", HBI_XMP_RESOLUTION},
};

/* Expat puts it between a namespace and a name. */
enum { SEPARATOR = ' ' };

typedef struct {
    XML_Parser parser;
    unsigned topics, found;
    const char *text;
    const char *next; /* the first byte that is neither copied nor skipped */
    char *kept;       /* the end of the copy */
    int depth;        /* within an unwanted element */
} editor;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

unsigned hbi_xmp_topic(const char *space, const char *name) {
    for (const rule *it = rules; it < rules + HBC_COUNT(rules); it++)
        if (starts_with(space, it->space) && starts_with(name, it->name))
            return it->topic;
    return 0;
}

/* 0 if it is to stay. With an empty name, it asks about the whole namespace. */
static unsigned unwanted_topic(const editor *edit, const char *space, const char *name) {
    return hbi_xmp_topic(space, name) & edit->topics;
}

static unsigned unwanted_topic_of(const editor *edit, const char *expanded_name) {
    const char *separator = strrchr(expanded_name, SEPARATOR);
    return separator ? unwanted_topic(edit, expanded_name, separator + 1) : 0;
}

static void cut(editor *edit, const char *start, const char *end) {
    edit->kept = mempcpy(edit->kept, edit->next, start - edit->next);
    edit->next = end;
}

/* Expat has checked the tag, and lists its attributes in order, less those that declare
 * namespaces. */
static void cut_attributes(editor *edit, const char *tag, const char **attributes) {
    static const char blanks[] = " \t\r\n";
    const char *start = tag + strcspn(tag, " \t\r\n/>");
    for (const char *name; !strchr("/>", *(name = start + strspn(start, blanks)));) {
        const char *quote = strpbrk(name, "\"'"), *end = strchr(quote + 1, *quote) + 1;
        unsigned topic = 0;
        if (starts_with(name, "xmlns") && strchr(":= \t\r\n", name[strlen("xmlns")])) {
            topic = unwanted_topic(edit, quote + 1, "");
        } else {
            topic = unwanted_topic_of(edit, attributes[0]);
            /* Phones say MotionPhoto="0" of a picture that has no video. */
            edit->found |= strcmp(attributes[1], "0") != 0 ? topic : 0;
            attributes += 2;
        }
        if (topic)
            cut(edit, start, end);
        start = end;
    }
}

static void start_element(void *data, const char *name, const char **attributes) {
    editor *edit = data;
    const char *tag = edit->text + XML_GetCurrentByteIndex(edit->parser);
    unsigned topic = unwanted_topic_of(edit, name);
    edit->found |= topic;
    if (edit->depth == 0 && !topic)
        cut_attributes(edit, tag, attributes);
    else if (edit->depth++ == 0)
        cut(edit, tag, tag + XML_GetCurrentByteCount(edit->parser));
}

static void end_element(void *data, const char *name) {
    (void)name;
    editor *edit = data;
    int size = XML_GetCurrentByteCount(edit->parser); /* 0 for <empty/> */
    if (edit->depth > 0 && --edit->depth == 0 && size > 0)
        edit->next = edit->text + XML_GetCurrentByteIndex(edit->parser) + size;
}

/* XMP allows none, and its entities would put tags where the text has none. */
static void refuse_doctype(void *data, const char *name, const char *system_id,
                           const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((editor *)data)->parser, XML_FALSE);
}

static bool seems_to_have(const hbi_blob *xmp, unsigned topics) {
    for (const rule *it = rules; xmp->size > 0 && it < rules + HBC_COUNT(rules); it++) {
        const char *word = *it->name ? it->name : it->space;
        if (it->topic & topics && memmem(xmp->bytes, xmp->size, word, strlen(word)))
            return true;
    }
    return false;
}

static bool copy_wanted(editor *edit, size_t size) {
    XML_SetUserData(edit->parser, edit);
    XML_SetElementHandler(edit->parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(edit->parser, refuse_doctype);
    if (XML_Parse(edit->parser, edit->text, (int)size, XML_TRUE) != XML_STATUS_OK)
        return false;
    cut(edit, edit->text + size, NULL);
    return true;
}

bool hbi_xmp_remove(hbi_blob *xmp, unsigned topics, unsigned *found) {
    if (found)
        *found = 0;
    if (!seems_to_have(xmp, topics))
        return true;
    /* Some writers end it with zero bytes, which XML does not allow. */
    char *text = strndup((const char *)xmp->bytes, xmp->size), *copy = malloc(xmp->size);
    editor edit = {XML_ParserCreateNS("UTF-8", SEPARATOR), topics, 0, text, text, copy};
    bool done = text && copy && edit.parser && copy_wanted(&edit, strlen(text));
    if (done) {
        xmp->size = edit.kept - copy;
        memcpy(xmp->bytes, copy, xmp->size);
    }
    if (found)
        *found = edit.found;
    XML_ParserFree(edit.parser);
    free(copy);
    free(text);
    return done;
}

void hbi_remove_xmp_topics(hbi_metadata *metadata, unsigned topics) {
    hbi_xmp_remove(&metadata->xmp, topics, NULL);
    hbi_xmp_remove(&metadata->xmp_with_iptc, topics, NULL);
}
