#include "doctor/untried.h"

#include "os/sys.h"

#include <string.h>

/* The words of the command being run, and those that it implies. */
static struct strings done_already(const struct diagnosis *diagnosis)
{
    const struct catalog *catalog = diagnosis->probe->catalog;
    struct strings words = {0};
    bool names_runtime = false;
    LIST_EACH (const char, word, &diagnosis->command) {
        if (str_equal(word, "--"))
            break;
        const char *name = str_before(str_lower(word), *word == '-' ? "=" : "@");
        const struct runtime *runtime = catalog_runtime(catalog, name);
        names_runtime |= runtime && !runtime->addon;
        list_add(&words, name);
    }
    if (str_listed(&words, "run") || str_listed(&words, "reproduce")) {
        list_add(&words, "install");
        list_add(&words, "--only");
    }
    if (str_listed(&words, "install"))
        list_add(&words, "wire");
    /* With no runtime named, `auto` has tried each of them before it fails. */
    struct runtime_list order = catalog_auto(catalog, sys_target());
    LIST_EACH (const struct runtime, runtime, &order)
        if (!names_runtime)
            list_add(&words, runtime->name);
    return words;
}

static bool is_tried(const struct diagnosis *diagnosis, const char *alternative)
{
    static const char START[] = "`ocl-setup ";
    const char *quoted = strchr(alternative, '`');
    if (!quoted || !str_starts(quoted, START) || str_equal(alternative, REPORT_IT))
        return false;
    struct strings done = done_already(diagnosis),
                   words = str_split(str_before(quoted + strlen(START), "`"), " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_path = i && *word != '-' && !catalog_runtime(diagnosis->probe->catalog, word);
        if (!is_path && !str_listed(&done, word))
            return false;
    }
    return true;
}

const char *untried_fix(const struct diagnosis *diagnosis, const char *fix)
{
    struct strings left = {0};
    for (const char *end; fix; fix = end ? end + strlen(OR) : NULL) {
        end = strstr(fix, OR);
        const char *alternative = end ? str_slice(fix, (size_t)(end - fix)) : fix;
        if (!is_tried(diagnosis, alternative))
            list_add(&left, alternative);
    }
    return left.count ? str_join(&left, OR) : REPORT_IT;
}
