#include "os/json_file.h"

#include "base/text.h"
#include "os/fs.h"
#include "os/sys.h"

bool json_file_text(const char *path, const char **text, struct err *e)
{
    struct stream *file = NULL;
    struct buf content = {0};
    if (!fs_open(path, &file, e))
        return false;
    bool ok = stream_drain(file, &content, JSON_SIZE_LIMIT, e);
    file->close(file);
    if (ok)
        *text = text_decode(content.data, content.size);
    else if (e->kind == ERR_INTEGRITY)
        err_set(e, ERR_INTEGRITY, "%s is over %s, the limit for a JSON file", sys_native_path(path),
                text_size(JSON_SIZE_LIMIT));
    buf_release(&content);
    return ok;
}

bool json_file_read(const char *path, int newest_format, cJSON **out, struct err *e)
{
    const char *text = NULL;
    return json_file_text(path, &text, e) && (json_parse_versioned(text, newest_format, out, e) ||
                                              err_wrap(e, "cannot use %s", sys_native_path(path)));
}
