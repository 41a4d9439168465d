#include "like/named.h"

#include "base/text.h"
#include "like/layer_names.h"
#include "like/saved.h"
#include "os/fs.h"

#include <string.h>

extern const unsigned char profiles_data[];

struct builtin_profile_list named_builtins(void)
{
    struct builtin_profile_list all = {0};
    const struct profile *strictest = NULL;
    cJSON *common = cJSON_CreateObject();
    JSON_EACH (item, cJSON_Parse((const char *)profiles_data)) {
        struct builtin_profile one = {item->string, .origin = json_text(item, "origin"),
                                      .measured = json_get(item, "measured")};
        if (!profile_parse(item, &one.profile, &(struct err){0}))
            continue;
        list_add(&all, MEM_COPY(&one));
        if (json_text(one.measured, SETTING_IMAGE_FORMATS))
            json_put(common, SETTING_IMAGE_FORMATS, json_text(one.measured, SETTING_IMAGE_FORMATS));
        strictest = profile_strictest(strictest ? strictest : one.profile, one.profile, "any GPU");
    }
    list_add(&all, MEM_COPY((&(struct builtin_profile){"gpu", "the strictest of those above",
                                                       strictest, common})));
    return all;
}

const cJSON *named_measurements(const struct profile *profile)
{
    struct builtin_profile_list builtins = named_builtins();
    LIST_EACH (const struct builtin_profile, builtin, &builtins)
        if (profile_is_same_card(profile, builtin->profile))
            return builtin->measured;
    return NULL;
}

const struct profile *named_completed(const struct profile *profile)
{
    struct builtin_profile_list builtins = named_builtins();
    LIST_EACH (const struct builtin_profile, builtin, &builtins)
        if (profile_is_same_card(profile, builtin->profile))
            return profile_join(profile, builtin->profile);
    return profile;
}

static bool read_text(struct stream *file, const char **text, struct err *e)
{
    struct buf content = {0};
    bool ok = stream_drain(file, &content, SAVED_SIZE_LIMIT, e);
    if (ok && content.size && memchr(content.data, 0, content.size) &&
        !text_is_utf16(content.data, content.size)) {
        err_set(e, ERR_USAGE, "it has NUL bytes, so it is not UTF-8 text");
        ok = err_fix(e, "save it as UTF-8, or as UTF-16 with a byte order mark");
    }
    *text = text_decode(content.data, ok ? content.size : 0);
    buf_release(&content);
    return ok;
}

static bool read_file(const char *path, const char *choice, const struct profile **out,
                      struct err *e)
{
    struct stream *file = NULL;
    const char *text = NULL;
    if (!fs_open(path, &file, e))
        return false;
    bool ok = read_text(file, &text, e) && saved_profile(text, path, choice, out, e);
    file->close(file);
    if (ok)
        return true;
    if (!e->fix)
        err_fix(e, "on the machine with the GPU, run `clinfo --json >FILE` or `ocl-setup report -o "
                   "FILE`");
    return err_wrap(e, "cannot use the profile %s", path);
}

bool named_profile(const char *word, const struct profile **out, struct err *e)
{
    struct builtin_profile_list builtins = named_builtins();
    struct strings names = {0};
    *out = NULL;
    LIST_EACH (const struct builtin_profile, builtin, &builtins) {
        if (str_equal(builtin->name, str_lower(word)))
            *out = builtin->profile;
        list_add(&names, builtin->name);
    }
    if (*out || str_equal(str_lower(word), NO_PROFILE))
        return true;
    const char *path = word, *mark = strrchr(word, '#'), *choice = NULL;
    if (fs_kind(word) == FS_MISSING && mark && mark[1] &&
        !mark[1 + strspn(mark + 1, "0123456789")]) {
        path = str_slice(word, (size_t)(mark - word));
        choice = mark + 1;
    }
    if (fs_kind(path) == FS_MISSING) {
        err_set(e, ERR_USAGE, "'%s' is neither a built-in profile nor a file%s", word,
                str_suggest(word, &names));
        return err_fix(e, "name one of %s, or a file from `clinfo`", str_join(&names, ", "));
    }
    return read_file(path, choice, out, e) ||
           err_store(e, (struct err){ERR_USAGE, e->message, e->fix});
}
