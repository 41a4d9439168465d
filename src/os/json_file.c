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

bool json_file_is_torn(const char *path, int newest_format)
{
    const char *text = NULL;
    struct err e = {0};
    if (!json_file_text(path, &text, &e) || json_parse(text, &e))
        return false;
    struct strings words = str_split(str_format("%.64s", text), " \t\r\n");
    const char *start = str_join(&words, "");
    for (int format = 1; format <= newest_format; format++) {
        const char *ours = str_format("{\"format\":%d,", format);
        if (str_starts(ours, start) || str_starts(start, ours))
            return true;
    }
    return false;
}
