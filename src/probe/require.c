#include "probe/require.h"

#include <string.h>

#define AT_LEAST "opencl>="

static bool is_version_bound(const char *word)
{
    if (!str_starts(word, AT_LEAST))
        return false;
    const char *version = word + strlen(AT_LEAST);
    return strspn(version, "0123456789") && !version[strspn(version, "0123456789.")];
}

static bool is_extension(const char *word)
{
    return (str_starts(word, "cl_") || str_starts(word, "cles_")) && str_is_variable_name(word);
}

bool require_parse(const char *text, struct strings *words, struct err *e)
{
    struct strings known = str_split("fp64 fp16 spirv images svm usm level-zero", " ");
    text = str_replace(str_replace(str_lower(text), " >=", ">="), ">= ", ">=");
    struct strings given = str_split(text, ",; \t\r\n");
    LIST_EACH (const char, word, &given) {
        if (!str_listed(&known, word) && !is_version_bound(word) && !is_extension(word)) {
            err_set(e, ERR_USAGE, "--require does not know '%s'%s", word,
                    str_suggest(word, &known));
            return err_fix(e, "use %s, '" AT_LEAST "X.Y' (in quotes), or an extension's name",
                           str_join(&known, ", "));
        }
        str_list_once(words, word);
    }
    return true;
}

static bool meets(const char *word, const struct device *device)
{
    if (str_equal(word, "level-zero")) /* it does not depend on the device */
        return true;
    if (is_version_bound(word)) {
        struct strings parts = str_split(device->version, " "); /* "OpenCL 3.0 ..." */
        return parts.count > 1 && version_compare(parts.items[1], word + strlen(AT_LEAST)) >= 0;
    }
    LIST_EACH (const char, feature, &device->features)
        if (str_equal(str_lower(feature), word))
            return true;
    return false;
}

struct strings require_unmet(const struct strings *words, const struct device *device)
{
    struct strings unmet = {0};
    LIST_EACH (const char, word, words)
        if (!meets(word, device))
            list_add(&unmet, word);
    return unmet;
}

struct strings require_to_show(const struct strings *words, const struct device *device)
{
    /* The check always tests doubles anyway, and level-zero does not depend on this device. */
    struct strings others = str_split("fp64 cl_khr_fp64 level-zero", " "), shown = {0};
    LIST_EACH (const char, word, words)
        if (meets(word, device) && !str_listed(&others, word))
            list_add(&shown, word);
    return shown;
}
