#include "hidden_folders.h"

#include <string.h>
#include <strings.h>

bool is_hidden_folder(const char *name, size_t length) {
    static const char *const system_folders[] = {
        "__MACOSX",
        "Network Trash Folder",
        "Temporary Items", /* macOS */
        "$RECYCLE.BIN",
        "RECYCLER",
        "System Volume Information", /* Windows */
        "@eaDir",
        "@tmp",
        "#recycle",
        "#snapshot", /* Synology */
        "@Recycle",
        "@Recently-Snapshot",
        "@__thumb", /* QNAP */
        "~snapshot",
        "lost+found",
        "__pycache__",
    };
    for (size_t i = 0; i < sizeof system_folders / sizeof *system_folders; i++)
        if (strlen(system_folders[i]) == length &&
            strncasecmp(name, system_folders[i], length) == 0)
            return true;
    return length > 0 && *name == '.' && strncmp(name, "..", length) != 0;
}
