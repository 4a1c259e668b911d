/* The properties of XMP that each kind keeps. Anyone may define a namespace, and makers of drones
 * and phones keep positions in theirs under any name. So a namespace that is not listed here counts
 * as telling the position. */
#include "metadata/selection.h"

#include <string.h>
#include <strings.h>

#define ADOBE "http://ns.adobe.com/"
#define MICROSOFT "http://ns.microsoft.com/photo/"
#define MWG "http://www.metadataworkinggroup.com/schemas/"

static const struct {
    const char *prefix, *space;
} spaces[] = {
    {"rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"},
    {"xml", "http://www.w3.org/XML/1998/namespace"},
    {"dc", "http://purl.org/dc/elements/1.1/"},
    {"xmp", ADOBE "xap/1.0/"},
    {"xmpRights", ADOBE "xap/1.0/rights/"},
    {"xmpMM", ADOBE "xap/1.0/mm/"},
    {"xmpDM", ADOBE "xmp/1.0/DynamicMedia/"},
    {"stEvt", ADOBE "xap/1.0/sType/ResourceEvent#"},
    {"stRef", ADOBE "xap/1.0/sType/ResourceRef#"},
    {"stDim", ADOBE "xap/1.0/sType/Dimensions#"},
    {"stArea", ADOBE "xmp/sType/Area#"},
    {"photoshop", ADOBE "photoshop/1.0/"},
    {"tiff", ADOBE "tiff/1.0/"},
    {"exif", ADOBE "exif/1.0/"},
    {"aux", ADOBE "exif/1.0/aux/"},
    {"exifEX", "http://cipa.jp/exif/1.0/"},
    {"crs", ADOBE "camera-raw-settings/1.0/"},
    {"lr", ADOBE "lightroom/1.0/"},
    {"Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"},
    {"Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"},
    {"plus", "http://ns.useplus.org/ldf/xmp/1.0/"},
    {"cc", "http://creativecommons.org/ns#"},
    {"GPano", "http://ns.google.com/photos/1.0/panorama/"},
    {"mwg-rs", MWG "regions/"},
    {"mwg-kw", MWG "keywords/"},
    {"MicrosoftPhoto", MICROSOFT "1.0/"},
    {"digiKam", "http://www.digikam.org/ns/1.0/"},
};

/* A name matches whatever starts with it. */
static const struct {
    const char *prefix, *name;
} rights[] = {
    {"dc", "rights"},       {"dc", "creator"},
    {"xmpRights", ""},      {"photoshop", "Credit"},
    {"tiff", "Copyright"},  {"tiff", "Artist"},
    {"plus", "Copyright"},  {"plus", "ImageCreator"},
    {"plus", "Licensor"},   {"plus", "Credit"},
    {"plus", "DataMining"}, {"plus", "TermsAndConditions"},
    {"plus", "OtherCon"},   {"cc", ""},
};

/* These may be anywhere in a name, and in any case. */
static const char *const coordinate_words[] = {"GPS", "Latitude", "Longitude", "Altitude", NULL};
static const char *const place_words[] = {"Location",    "Country",    "Province",
                                          "WorldRegion", "Coverage",   "Address",
                                          "CiAdr",       "PostalCode", NULL};

const char *hbi_xmp_prefix_of(const char *space) {
    for (size_t i = 0; i < HBC_COUNT(spaces); i++)
        if (strcmp(space, spaces[i].space) == 0)
            return spaces[i].prefix;
    return NULL;
}

const char *hbi_xmp_space_of(const char *prefix) {
    for (size_t i = 0; i < HBC_COUNT(spaces); i++)
        if (strcmp(prefix, spaces[i].prefix) == 0)
            return spaces[i].space;
    return NULL;
}

static bool has_any(const char *name, const char *const *words) {
    while (*words && !strcasestr(name, *words))
        words++;
    return *words != NULL;
}

/* These words are too short to look for anywhere: "Opacity", "WebStatement" and "ImageOrientation"
 * name no place. */
static bool ends_with_word(const char *name, const char *word) {
    size_t length = strlen(name), ending = strlen(word);
    return strcasecmp(name, word) == 0 ||
           (length > ending && strcmp(name + length - ending, word) == 0);
}

static bool tells_place(const char *name) {
    return has_any(name, coordinate_words) || has_any(name, place_words) ||
           ends_with_word(name, "City") || ends_with_word(name, "State") ||
           strncasecmp(name, "Geo", strlen("Geo")) == 0;
}

static bool is_of_rights(const char *prefix, const char *name) {
    for (size_t i = 0; prefix && i < HBC_COUNT(rights); i++)
        if (strcmp(prefix, rights[i].prefix) == 0 &&
            strncmp(name, rights[i].name, strlen(rights[i].name)) == 0)
            return true;
    return false;
}

/* Photoshop's list of ancestors can grow to megabytes, which no JPEG holds. */
static bool is_never_kept(const char *space, const char *name) {
    return hbi_xmp_topic(space, name) & (HBI_XMP_PICTURES | HBI_XMP_EXTENSION) ||
           strcasestr(name, "MakerNote") || strcmp(name, "DocumentAncestors") == 0;
}

bool hbi_keeps_xmp_property(unsigned kinds, const char *space, const char *name, bool at_top) {
    const char *prefix = hbi_xmp_prefix_of(space);
    bool keeps_position = kinds & HBI_KEEP_GPS;
    if (!*space || is_never_kept(space, name) ||
        (!keeps_position && (!prefix || tells_place(name))))
        return false;
    return !at_top || kinds & HBI_KEEP_XMP ||
           (kinds & HBI_KEEP_COPYRIGHT && is_of_rights(prefix, name)) ||
           (keeps_position && has_any(name, coordinate_words));
}
