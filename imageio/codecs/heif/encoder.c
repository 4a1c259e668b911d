#include "codecs/codecs.h"

/* No side fits, until there is an encoder. */
const hbi_writer hbi_avif_writer = {0, .usual_quality = 65};
