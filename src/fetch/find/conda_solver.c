#include "fetch/find/conda_solver.h"

#include "base/map.h"
#include "fetch/find/conda_spec.h"

#include <string.h>

enum { STEP_LIMIT = 500 };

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
    struct strings extras;              /* its optional groups of dependencies that are wanted */
    const cJSON *expanded;              /* the record whose dependencies have been added */
    struct conda_spec_list conditional; /* its dependencies that count only under a condition */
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
static bool constrain(struct solver *solver, const struct conda_spec *spec, const char *asker)
{
    struct name *name = find_name(solver, spec->name);
    if (!name || !map_add(&solver->specs, spec->text, spec->text))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < name->allowed.count; i++)
        if (conda_spec_allows(spec, name->allowed.items[i]))
            name->allowed.items[kept++] = name->allowed.items[i];
    name->allowed.items[name->allowed.count = kept] = NULL;
    if (!str_equal(spec->text, spec->name))
        list_add(&name->constraints, str_format("'%s' (for %s)", spec->text, asker));
    if (spec->extras.count) {
        list_extend(&name->extras, &spec->extras);
        name->expanded = NULL;
    }
    if (!name->wanted)
        list_add(&solver->wanted, name);
    name->wanted = true;
    return true;
}

static void request(struct solver *solver, const char *text)
{
    struct conda_spec spec;
    if (conda_spec_parse(text, &spec))
        constrain(solver, &spec, "the request");
}

static const cJSON *newest(const struct name *name)
{
    const cJSON *best = NULL;
    LIST_EACH (const cJSON, record, &name->allowed)
        if (!best || is_newer(record, best))
            best = record;
    return best;
}

static const char *expanded_title(const struct name *name)
{
    return str_format("%s %s", name->text, json_text(name->expanded, "version"));
}

/* True if the record's dependencies bring a new constraint. */
static bool expand(struct solver *solver, struct name *name, const cJSON *record)
{
    if (name->expanded == record)
        return false;
    name->expanded = record;
    name->conditional = (struct conda_spec_list){0};
    const char *asker = expanded_title(name);
    struct strings depends = json_texts(json_get(record, "depends"));
    JSON_EACH (group, json_get(record, "extra_depends")) {
        struct strings more = json_texts(str_listed(&name->extras, group->string) ? group : NULL);
        list_extend(&depends, &more);
    }
    bool added = false;
    LIST_EACH (const char, text, &depends) {
        struct conda_spec spec;
        bool understood = conda_spec_parse(text, &spec);
        if (understood && spec.when)
            list_add(&name->conditional, MEM_COPY(&spec));
        else if (understood)
            added |= constrain(solver, &spec, asker);
        else if (find_name(solver, spec.name) && !solver->unreadable.kind)
            err_set(&solver->unreadable, ERR_DOWNLOAD, "cannot read the dependency '%s' (of %s)",
                    text, asker);
    }
    return added;
}

/* Whether the solution has a package that `spec` allows. A virtual package such as __glibc stands
 * for the system. We do not know its version, since the packages may be for another machine, so any
 * version matches. */
static bool is_chosen(const void *context, const struct conda_spec *spec)
{
    const struct solver *solver = context;
    const struct target *target = solver->lookup->target;
    if (str_starts(spec->name, "__")) {
        struct strings present = str_split(target ? target->conda_virtual_packages : NULL, ";");
        return str_listed(&present, spec->name);
    }
    const struct name *name = map_get(&solver->names, spec->name);
    return name && name->expanded && conda_spec_allows(spec, name->expanded);
}

/* Call this once every name has a chosen record. True if a conditional dependency now applies, and
 * adds a constraint. */
static bool add_conditional(struct solver *solver)
{
    for (size_t i = 0; i < solver->wanted.count; i++) {
        const struct name *name = solver->wanted.items[i];
        LIST_EACH (const struct conda_spec, spec, &name->conditional)
            if (!map_get(&solver->specs, spec->text) &&
                conda_condition_holds(spec->when, is_chosen, solver) &&
                constrain(solver, spec, expanded_title(name)))
                return true;
    }
    return false;
}

bool conda_solve(struct conda_index *index, const struct lookup *lookup, struct json_list *chosen,
                 struct err *e)
{
    struct solver solver = {index, .lookup = lookup};
    *chosen = (struct json_list){0};
    index->parsed = 0;
    LIST_EACH (const char, seed, &lookup->seeds) {
        request(&solver, str_format("%s ==%s", seed, lookup->version));
        const struct name *name = map_get(&solver.names, seed);
        if (!name || !name->allowed.count)
            return !solver.unreadable.kind || err_store(e, solver.unreadable);
    }
    LIST_EACH (const char, extra, &lookup->extras)
        request(&solver, extra);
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
        again = again || add_conditional(&solver);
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

/* conda lists what it cannot find, which may be a requested package or one of its dependencies. */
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
