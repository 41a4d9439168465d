#include "python/python_spec.h"

#include "base/path.h"

#include <string.h>

#define DIGITS "0123456789"

static bool is_dotted(const char *text)
{
    return strspn(text, DIGITS) && !text[strspn(text, DIGITS ".")] && !str_ends(text, ".");
}

static bool parse_range(const char *word, struct python_spec *out)
{
    struct strings bounds = str_split(word, " ");
    *out = (struct python_spec){word, "cpython", .version = "3"};
    LIST_EACH (const char, bound, &bounds) {
        size_t sign = strspn(bound, "<>=^");
        if (!sign || sign > 2 || !is_dotted(bound + sign))
            return false;
        list_add(&out->bounds, str_replace(bound, "^", ">="));
    }
    return bounds.count;
}

static bool parse_version(const char *word, struct python_spec *out)
{
    static const char *const PREFIXES[] = {"pypy", "cpython", "python", "cp", "py", "~", ""};
    size_t at = 0;
    while (!str_starts(word, PREFIXES[at]))
        at++;
    char *version = str_replace(word + strlen(PREFIXES[at]), "-dev", "");
    version += strspn(version, "-@");
    *out = (struct python_spec){.implementation = at ? "cpython" : "pypy",
                                .free_threaded = str_ends(version, "t")};
    version[strlen(version) - out->free_threaded] = '\0';
    while (str_ends(version, ".x") || str_ends(version, ".*"))
        version[strlen(version) - 2] = '\0';
    if (*version == '3' && version[1] && !strchr(version, '.'))
        version = str_format("3.%s", version + 1);
    out->version = str_equal(word, "py") ? "3" : version;
    out->name =
        str_format("%s%s%s", at ? "" : "pypy", str_equal(out->version, "3") ? "3.x" : out->version,
                   out->free_threaded ? "t" : "");
    return is_dotted(out->version);
}

bool python_spec_parse(const char *word, struct python_spec *out, struct err *e)
{
    const char *lower = str_lower(word);
    if (!parse_version(lower, out) && !parse_range(lower, out)) {
        *out = (struct python_spec){.name = word};
        return strpbrk(word, "/\\") || (path_is_plain_name(word) && !strspn(word, DIGITS)) ||
               err_set(e, ERR_USAGE, "'%s' is neither a Python version nor an interpreter", word);
    }
    if (!str_equal(out->version, "3.1") && !str_equal(out->version, "3.2"))
        return true;
    err_set(e, ERR_USAGE, "there is no Python %s to test on; did you mean %s0?", out->version,
            out->version);
    return err_fix(e, "YAML reads an unquoted %s0 as the number %s, so write \"%s0\"", out->version,
                   out->version, out->version);
}

bool python_spec_parse_list(const char *text, struct python_spec_list *out, struct err *e)
{
    struct strings words = str_split(text, ", \t\r\n"), names = {0};
    for (size_t i = 0; i < words.count; i++) {
        struct python_spec *spec = MEM_NEW(struct python_spec);
        const char *word = words.items[i];
        if (*word == '>' && i + 1 < words.count && *words.items[i + 1] == '<')
            word = str_format("%s %s", word, words.items[++i]);
        if (!python_spec_parse(word, spec, e))
            return false;
        if (!str_listed(&names, spec->name))
            list_add(out, spec);
        list_add(&names, spec->name);
    }
    return true;
}

bool python_spec_allows(const struct python_spec *spec, const char *version)
{
    bool allowed = version_extends(version, spec->version);
    LIST_EACH (const char, bound, &spec->bounds) {
        const char *limit = bound + strspn(bound, "<>=");
        int order = version_extends(version, limit) ? 0 : version_compare(version, limit);
        allowed &= strchr(bound, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL;
    }
    return allowed;
}

bool python_spec_is_open(const struct python_spec *spec)
{
    return !strchr(spec->version, '.');
}

const char *python_spec_constraint(const struct python_spec *spec)
{
    return spec->bounds.count ? str_join(&spec->bounds, ",") : spec->version;
}
