#include "io/io.h"

bool hbi_sink_open(hbi_sink *sink, const hbi_output *output, hbi_access access) {
    *sink = (hbi_sink){.stream = output->stream, .output = *output};
    if (output->stream && !output->path && access == HBI_WITH_SEEKS)
        sink->stream = sink->spool = hbi_temporary_file(&sink->cause);
    if (output->stream)
        return sink->stream != NULL;
    if (!output->path)
        return hbc_fail(&sink->cause, HBC_ERROR_ARGUMENT, "it has no path or stream");
    bool opened = hbi_atomic_open(&sink->file, output->path, &sink->cause);
    sink->stream = sink->file.stream;
    return opened;
}

static bool hand_over_spool(hbi_sink *sink) {
    if (fseeko(sink->spool, 0, SEEK_SET) != 0)
        return hbi_fail_temporary_file(&sink->cause);
    hbi_copy_rest(sink->spool, sink->output.stream);
    return ferror(sink->spool) ? hbi_fail_temporary_file(&sink->cause)
                               : hbi_flush(sink->output.stream, &sink->cause);
}

bool hbi_sink_commit(hbi_sink *sink) {
    if (!hbi_flush(sink->stream, &sink->cause))
        return false;
    if (sink->spool)
        return hand_over_spool(sink);
    return sink->output.stream || hbi_atomic_commit(&sink->file, &sink->cause);
}

static const char *name_of(const hbi_output *output) {
    if (output->stream == stdout)
        return "to standard output";
    return output->path ? output->path : "the output";
}

void hbi_sink_close(hbi_sink *sink, hbc_error *error) {
    hbi_atomic_close(&sink->file);
    if (sink->spool)
        fclose(sink->spool);
    if (sink->cause.status != HBC_OK)
        hbc_fail(error, sink->cause.status, "cannot write %s: %s", name_of(&sink->output),
                 sink->cause.message);
}
