/* Photoshop's image resources, one of which is IPTC. */
#ifndef IMAGEIO_PHOTOSHOP_H
#define IMAGEIO_PHOTOSHOP_H

#include "metadata.h"

typedef enum {
    HBI_RESOURCE_RESOLUTION = 0x03ed,
    HBI_RESOURCE_OLD_THUMBNAIL = 0x0409,
    HBI_RESOURCE_THUMBNAIL = 0x040c,
    HBI_RESOURCE_PROFILE = 0x040f,
} hbi_resource;

/* Whatever follows a malformed resource stays as it is. */
void hbi_remove_resource(hbi_blob *resources, hbi_resource unwanted);
/* The thumbnails, and any JPEG within IPTC or another resource. */
void hbi_remove_resource_previews(hbi_blob *resources);

#endif
