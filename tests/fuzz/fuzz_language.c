/* Any text gives a pipeline or a message, and a pipeline's inputs are sound. */
#include "hbcore.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size);
    hbc_error error = {0};
    hbc_pipeline *pipeline = hbc_pipeline_parse(&(hbc_source){"fuzzed", text}, &error);
    free(text);
    assert(pipeline ? error.status == HBC_OK : error.status != HBC_OK && *error.message);
    for (size_t i = 0; pipeline && i < hbc_pipeline_input_count(pipeline); i++) {
        hbc_port input = hbc_pipeline_input(pipeline, i);
        assert(strlen(input.name) > 0 && (input.type <= HBC_F32 || input.type == HBC_F64));
        assert(input.rank >= 0 && input.rank <= HBC_MAX_RANK);
    }
    hbc_pipeline_free(pipeline);
    return 0;
}
