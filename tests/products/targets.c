#include "targets.h"

hbc_request request_on(const char *schedule, const char *text) {
    static hbc_loaded_plugin *plugin;
    hbc_error error = {0};
    if (!plugin)
        use_emulators();
    hbc_plugin_close(plugin);
    plugin =
        hbc_plugin_open(text_of(HB_BUILD_DIR "/lib/hbimage/schedules/%s.so", schedule), &error);
    ASSERT_OK(error);
    return (hbc_request){.source = {.name = "example", .text = text}, .plugin = plugin};
}

hbc_request request_on_unit(MatrixUnit unit, const char *text) {
    static const char *const names[] = {"avx512", "amx", "tensorcore"};
    static const hbc_setting one_term = {"terms", 1};
    hbc_request request = request_on(names[unit], text);
    request.parameters = &one_term;
    request.parameter_count = strstr(explanation_of(&(hbc_request){request.source, request.plugin}),
                                     "parameter terms") != NULL;
    return request;
}

const char *explanation_of(const hbc_request *request) {
    hbc_error error = {0};
    char *text = hbc_explain(request, &error);
    ck_assert_msg(text, "%s\n%s", error.message, request->source.text);
    return free_after_test(text);
}

bool uses_matrix_instruction(MatrixUnit unit, const hbc_request *request) {
    const char *text = explanation_of(request);
    if (unit != ON_AVX512)
        return strstr(text, unit == ON_AMX ? "instruction tdpb" : "instruction mma.sync");
    return strstr(text, "instruction vdpbf16ps") || strstr(text, "instruction vpdp");
}
