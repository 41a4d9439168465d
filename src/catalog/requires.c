#include "catalog/requires.h"

#include "catalog/parts.h"

#include <string.h>

static struct request *find(const struct request_list *requests, const struct runtime *runtime)
{
    LIST_EACH (const struct request, request, requests)
        if (request->runtime == runtime)
            return (struct request *)request;
    return NULL;
}

/* A lock file may hold fewer parts than the catalogue. */
static bool has_parts(const struct request *request, struct err *e)
{
    LIST_EACH (const char, part, &request->parts) {
        struct strings offered = parts_offered(request->runtime);
        if (!str_listed(&offered, part))
            return err_set(e, ERR_USAGE, "the lock does not hold %s-%s", request->runtime->name,
                           part);
    }
    return true;
}

/* Merges the requests for parts of the same add-on and version. Any other repeated request stays,
 * for the command to accept or refuse. */
static struct request_list join_parts(const struct request_list *requests)
{
    struct request_list joined = {0};
    LIST_EACH (const struct request, request, requests) {
        struct request *first = request->runtime && parts_offered(request->runtime).count
                                    ? find(&joined, request->runtime)
                                    : NULL;
        if (!first ||
            (first->version && request->version && !str_equal(first->version, request->version))) {
            list_add(&joined, MEM_COPY(request));
            continue;
        }
        first->version = first->version ? first->version : request->version;
        first->parts = first->parts.count && request->parts.count
                           ? str_union(&first->parts, &request->parts)
                           : (struct strings){0};
    }
    return joined;
}

struct completion {
    const struct catalog *catalog;
    struct request_list named, begun, *done;
};

static bool add(struct completion *completion, const struct request *request, struct err *e)
{
    list_add(&completion->begun, request);
    LIST_EACH (const char, word,
               request->runtime ? &request->runtime->requires : &(struct strings){0}) {
        struct request *other = MEM_NEW(struct request);
        if (!catalog_request(completion->catalog, word, other, e))
            return err_wrap(e, "%s requires %s", request->runtime->name, word);
        if (find(&completion->begun, other->runtime))
            continue;
        other->brought_by = request->runtime->name;
        if (other->runtime && other->runtime->locked)
            other->version = NULL;
        if (find(&completion->named, other->runtime))
            other = find(&completion->named, other->runtime);
        if (!add(completion, other, e))
            return false;
    }
    list_add(completion->done, request);
    return has_parts(request, e);
}

bool requires_complete(const struct catalog *catalog, const struct request_list *requests,
                       struct request_list *out, struct err *e)
{
    struct completion completion = {catalog, join_parts(requests), .done = out};
    *out = (struct request_list){0};
    LIST_EACH (const struct request, request, &completion.named) {
        bool is_added = false;
        LIST_EACH (const struct request, added, out)
            is_added |= added == request;
        if (!is_added && !add(&completion, request, e))
            return false;
    }
    return true;
}

const char *requires_version(const struct runtime *addon, const char *other)
{
    LIST_EACH (const char, word, &addon->requires)
        if (str_equal(str_before(word, "@"), other))
            return strchr(word, '@') ? strchr(word, '@') + 1 : "";
    return NULL;
}
