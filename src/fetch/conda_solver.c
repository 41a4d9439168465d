#include "fetch/conda_solver.h"

#include "base/map.h"

#include <string.h>

enum { STEP_LIMIT = 500 };

static bool term_holds(const char *term, const char *version)
{
    size_t length = strspn(term, "<>=!");
    const char *relation = str_slice(term, length), *bound = term + length;
    if (str_ends(bound, "*") && !strpbrk(relation, "<>")) {
        size_t stem = strlen(bound) - (str_ends(bound, ".*") ? 2 : 1);
        bool inside = !stem || version_extends(version, str_slice(bound, stem));
        return inside != (*relation == '!');
    }
    int order = version_compare(version, bound);
    if (*relation == '!')
        return order != 0;
    return order == 0 ? !length || strchr(relation, '=') : *relation == (order < 0 ? '<' : '>');
}

/* `spec` is "NAME [VERSIONS [BUILD]]"; in VERSIONS, `,` means and, `|` means or. */
static bool spec_allows(const struct strings *spec, const cJSON *record)
{
    if (spec->count < 2)
        return true;
    if (spec->count > 2 && !str_glob(spec->items[2], json_text(record, "build")))
        return false;
    struct strings choices = str_split(spec->items[1], "|");
    LIST_EACH (const char, choice, &choices) {
        struct strings terms = str_split(choice, ",");
        bool all = true;
        LIST_EACH (const char, term, &terms)
            all &= term_holds(term, json_text(record, "version"));
        if (all)
            return true;
    }
    return false;
}

static bool is_newer(const cJSON *a, const cJSON *b)
{
    int order = version_compare(json_text(a, "version"), json_text(b, "version"));
    return order ? order > 0 : json_size(a, "build_number") >= json_size(b, "build_number");
}

/* A package name that the channel has. Constraints are only ever added, so records only drop out.
 */
struct name {
    const char *text;
    struct json_list allowed;
    struct strings constraints; /* each with the package that asks for it, for messages */
    bool wanted;
    const cJSON *expanded; /* the record whose dependencies have been added */
};
LIST_TYPE(name_list, struct name);

struct solver {
    struct conda_index *index;
    const struct lookup *lookup;
    struct err unreadable;
    struct map names, specs;
    struct name_list wanted; /* in the order in which they were first asked for */
};

/* NULL if the lookup does not take that package, or the channel lacks it. */
static struct name *find_name(struct solver *solver, const char *text)
{
    struct name *name = map_get(&solver->names, text);
    if (name || !str_glob_any(&solver->lookup->names, text))
        return name;
    name = MEM_COPY((&(struct name){.text = text}));
    if (!conda_index_records(solver->index, text, &name->allowed, &solver->unreadable) ||
        !name->allowed.count)
        return NULL;
    map_add(&solver->names, text, name);
    return name;
}

/* A dependency on a name that is not among the records is left to the machine. */
static bool constrain(struct solver *solver, const char *text, const char *asker)
{
    struct strings spec = str_split(text, " ");
    struct name *name = spec.count ? find_name(solver, spec.items[0]) : NULL;
    if (!name || !map_add(&solver->specs, text, text))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < name->allowed.count; i++)
        if (spec_allows(&spec, name->allowed.items[i]))
            name->allowed.items[kept++] = name->allowed.items[i];
    name->allowed.items[name->allowed.count = kept] = NULL;
    if (spec.count > 1)
        list_add(&name->constraints, str_format("'%s' (for %s)", text, asker));
    if (!name->wanted)
        list_add(&solver->wanted, name);
    name->wanted = true;
    return true;
}

static const cJSON *newest(const struct name *name)
{
    const cJSON *best = NULL;
    LIST_EACH (const cJSON, record, &name->allowed)
        if (!best || is_newer(record, best))
            best = record;
    return best;
}

/* True if the record's dependencies bring a new constraint. */
static bool expand(struct solver *solver, struct name *name, const cJSON *record)
{
    if (name->expanded == record)
        return false;
    name->expanded = record;
    const char *asker = str_format("%s %s", name->text, json_text(record, "version"));
    struct strings depends = json_texts(json_get(record, "depends"));
    bool added = false;
    LIST_EACH (const char, text, &depends)
        added |= constrain(solver, text, asker);
    return added;
}

bool conda_solve(struct conda_index *index, const struct lookup *lookup, struct json_list *chosen,
                 struct err *e)
{
    struct solver solver = {index, .lookup = lookup};
    *chosen = (struct json_list){0};
    index->parsed = 0;
    LIST_EACH (const char, seed, &lookup->seeds) {
        constrain(&solver, str_format("%s ==%s", seed, lookup->version), "the request");
        const struct name *name = map_get(&solver.names, seed);
        if (!name || !name->allowed.count)
            return !solver.unreadable.kind || err_store(e, solver.unreadable);
    }
    LIST_EACH (const char, extra, &lookup->extras)
        constrain(&solver, extra, "the request");
    /* Choose for each name in turn; start again whenever a choice brings new constraints. */
    for (int step = 0; step < STEP_LIMIT; step++) {
        struct json_list choices = {0};
        bool again = false;
        for (size_t i = 0; !again && i < solver.wanted.count; i++) {
            struct name *name = solver.wanted.items[i];
            const cJSON *record = newest(name);
            if (!record)
                return err_set(e, ERR_DOWNLOAD, "no build of %s meets %s", name->text,
                               str_join(&name->constraints, " and "));
            list_add(&choices, record);
            again = expand(&solver, name, record);
        }
        if (solver.unreadable.kind)
            return err_store(e, solver.unreadable);
        if (!again) {
            *chosen = choices;
            return true;
        }
    }
    return err_set(e, ERR_DOWNLOAD, "its dependencies are over the solver's limit of %d steps",
                   STEP_LIMIT);
}

/* conda lists what it cannot find, which may be a seed or one of its dependencies. */
static bool lists_a_seed(const cJSON *packages, const struct strings *seeds)
{
    struct strings specs = json_texts(packages);
    LIST_EACH (const char, spec, &specs) {
        const char *channel_end = strstr(spec, "::");
        if (str_listed(seeds, str_before(channel_end ? channel_end + 2 : spec, " =<>![")))
            return true;
    }
    return !specs.count;
}

/* mamba 2 and mamba 1 have different words for a request that matches nothing. */
static bool is_absence(const char *problem)
{
    return str_starts(problem, "unsupported request") ||
           str_starts(problem, "nothing provides requested") ||
           (strstr(problem, "does not exist") && !strstr(problem, "requires"));
}

struct conda_refusal conda_read_refusal(const char *output, const struct strings *seeds)
{
    const char *start = strchr(output, '{');
    const cJSON *json = start ? json_parse(start, &(struct err){0}) : NULL;
    const char *exception = json_text(json, "exception_name");
    if (str_equal(exception, "PackagesNotFoundError") &&
        lists_a_seed(json_get(json, "packages"), seeds))
        return (struct conda_refusal){.absent = true};
    if (exception && (strstr(exception, "NotFound") || strstr(exception, "Unsatisfiable")))
        return (struct conda_refusal){.reason = json_text(json, "message")};
    struct strings problems = json_texts(json_get(json, "solver_problems"));
    LIST_EACH (const char, problem, &problems)
        if (is_absence(problem))
            return (struct conda_refusal){.absent = true};
    if (!problems.count)
        return (struct conda_refusal){0};
    /* The problems name only the first link of a conflict; the log has the whole chain. */
    const char *reason = str_join(&problems, "; ");
    JSON_EACH (line, json_get(json, "log_history"))
        if (str_equal(json_text(line, "level"), "error") && json_text(line, "message"))
            reason = str_format("%s\n%s", reason, json_text(line, "message"));
    return (struct conda_refusal){.reason = reason};
}
