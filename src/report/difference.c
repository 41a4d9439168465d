#include "report/difference.h"

#include "base/map.h"
#include "catalog/settings.h"
#include "host/cpu_target.h"
#include "like/named.h"

#include <string.h>

/* Lower ranks are likelier causes. */
enum {
    RUNTIME,
    TARGET,
    SETTING,
    FINDING,
    LOADER,
    CLIENT,
    FIRST_UNLIKELY,
    MACHINE,
    PATHS,
    PACKAGE,
    RANKS
};

struct fact {
    const char *what, *value;
    int rank;
};
LIST_TYPE(fact_list, const struct fact);

static void add(struct fact_list *facts, int rank, const char *what, const char *value)
{
    struct fact *fact = MEM_NEW(struct fact);
    *fact = (struct fact){what, value, rank};
    if (value)
        list_add(facts, fact);
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

static void add_runtimes(struct fact_list *facts, const cJSON *report)
{
    JSON_EACH (addon, json_get(report, "addons"))
        add(facts, RUNTIME, str_format("add-on %s", or_unknown(json_text(addon, "name"))),
            json_text(addon, "version"));
    JSON_EACH (runtime, json_get(report, "runtimes"))
        add(facts, RUNTIME, str_format("runtime %s", or_unknown(json_text(runtime, "name"))),
            str_format("%s (%s)", or_unknown(json_text(runtime, "version")),
                       or_unknown(json_text(runtime, "origin"))));
    JSON_EACH (runtime, json_get(json_get(report, "lock"), "runtimes"))
        JSON_EACH (release, json_get(runtime, "releases"))
            JSON_EACH (package, json_get(release, "packages"))
                add(facts, PATHS, str_format("package %s", or_unknown(json_text(package, "name"))),
                    str_format("%s, SHA-256 %.12s", or_unknown(json_text(package, "version")),
                               or_unknown(json_text(package, "sha256"))));
}

/* Compare a profile's values only if both reports have a profile of the same name. */
static void add_profile(struct fact_list *facts, const cJSON *report, const cJSON *other)
{
    const cJSON *profile = json_get(report, "like");
    const char *name = json_text(profile, "CL_DEVICE_NAME");
    const struct profile *parsed = NULL;
    add(facts, RUNTIME, "like", name);
    /* A stored profile is compared as it would be applied. */
    if (name && profile_parse(profile, &parsed, &(struct err){0}))
        profile = profile_to_json(named_completed(parsed));
    if (name && str_equal(name, json_text(json_get(other, "like"), "CL_DEVICE_NAME")))
        JSON_EACH (item, profile)
            add(facts, RUNTIME, str_format("like %s", item->string), cJSON_GetStringValue(item));
}

const char *report_view(const cJSON *report)
{
    const cJSON *check = json_get(report, "check");
    if (json_text(check, "through"))
        return json_text(check, "through");
    return json_get(check, "pyopencl") || json_get(check, "dpctl") ? "python" : "any";
}

static bool has_computed(const cJSON *report)
{
    return !cJSON_IsFalse(json_get(json_get(report, "check"), "computed"));
}

/* Replaces the start of a path in our root or in the Python environment, since that varies by
 * machine. */
static const char *portable_path(const cJSON *report, const char *path)
{
    const cJSON *python = json_get(report, "python");
    const char *prefix = json_flag(python, "rebuild") ? json_text(python, "prefix") : NULL;
    const char *tree = path ? strstr(str_replace(path, "\\", "/"), "/runtimes/") : NULL;
    if (tree && !strpbrk(path + strlen("C:"), ":;"))
        return str_format("ROOT%s", tree);
    return path && prefix && str_starts(path, prefix)
               ? str_format("PYTHON%s", path + strlen(prefix))
               : path;
}

/* Adds only the facts that both reports have gathered, and in the same way. */
static void add_check(struct fact_list *facts, const cJSON *report, const cJSON *other)
{
    const cJSON *check = json_get(report, "check");
    bool same_view = str_equal(report_view(report), report_view(other));
    bool same_depth = has_computed(report) == has_computed(other) &&
                      !json_get(report, "drivers") == !json_get(other, "drivers");
    add(facts, FINDING, "check", json_flag(check, "ok") ? "passes" : "fails");
    JSON_EACH (finding, json_get(check, "findings")) {
        const char *severity = json_text(finding, "severity");
        if (str_equal(severity, "error") || (same_view && same_depth))
            add(facts, str_equal(severity, "note") ? PATHS : FINDING,
                str_format("finding %s", or_unknown(json_text(finding, "id"))), severity);
    }
    if (same_view) {
        add(facts, LOADER, "loader", json_text(check, "loader_name"));
        add(facts, PATHS, "loader's path", portable_path(report, json_text(check, "loader")));
    }
    JSON_EACH (device, json_get(check, "devices"))
        add(facts, LOADER, str_format("driver of %s", or_unknown(json_text(device, "platform"))),
            json_text(device, "driver_version"));
}

static void add_python(const struct catalog *catalog, struct fact_list *facts, const cJSON *python)
{
    struct strings clients = str_split("pyopencl numpy dpctl dpnp  pytools", " ");
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        list_extend(&clients, &runtime->python_packages);
    add(facts, CLIENT, "Python", json_text(python, "version"));
    JSON_EACH (package, json_get(python, "packages"))
        if (package->string)
            add(facts, str_glob_any(&clients, package->string) ? CLIENT : PACKAGE,
                str_format("Python package %s", package->string), cJSON_GetStringValue(package));
}

static struct fact_list facts_of(const struct catalog *catalog, const cJSON *report,
                                 const cJSON *other)
{
    const cJSON *cpu = json_get(report, "cpu"), *os = json_get(report, "os");
    struct fact_list facts = {0};
    struct strings features = json_texts(json_get(cpu, "features")),
                   plain = settings_plain(catalog);
    struct strings targeting = cpu_target_variable_names(catalog);
    const struct cpu_target *target = cpu_target_of(&features);
    add_runtimes(&facts, report);
    add_profile(&facts, report, other);
    add(&facts, TARGET, "system", json_text(os, "target"));
    add(&facts, TARGET, "CPU target", target ? target->name : NULL);
    JSON_EACH (variable, json_get(report, "variables")) {
        const char *name = variable->string, *value = cJSON_GetStringValue(variable);
        if (!name)
            continue;
        bool targets = str_listed(&targeting, name);
        bool paths = !str_listed(&plain, name) && !strstr(name, "_OPTIONS") &&
                     !strstr(name, "_FLAGS") && !str_equal(name, "LD_PRELOAD");
        add(&facts,
            targets ? TARGET
            : paths ? PATHS
                    : SETTING,
            str_format("variable %s", name), paths ? portable_path(report, value) : value);
    }
    /* These three limits differ between any two machines, and seldom matter. */
    JSON_EACH (limit, json_get(report, "limits"))
        add(&facts,
            str_equal(limit->string, "open_files") || str_equal(limit->string, "processes") ||
                    str_equal(limit->string, "umask")
                ? MACHINE
                : SETTING,
            str_format("limit %s", or_unknown(limit->string)), cJSON_GetStringValue(limit));
    add_check(&facts, report, other);
    add_python(catalog, &facts, json_get(report, "python"));
    add(&facts, MACHINE, "cores", str_format("%llu", (unsigned long long)json_size(cpu, "cores")));
    add(&facts, MACHINE, "CPU", json_text(cpu, "model"));
    add(&facts, MACHINE, "glibc", json_text(os, "glibc"));
    add(&facts, MACHINE, "distribution", json_text(os, "name"));
    add(&facts, MACHINE, "privilege", json_text(report, "privilege"));
    add(&facts, PATHS, "kernel", json_text(os, "kernel"));
    add(&facts, PATHS, "ocl-setup", json_text(report, "tool"));
    return facts;
}

/* Of two facts with one name, the first counts. */
static struct map values_of(const struct fact_list *facts)
{
    struct map values = {0};
    LIST_EACH (const struct fact, fact, facts)
        map_add(&values, fact->what, fact->value);
    return values;
}

struct difference_list report_differences(const struct catalog *catalog, const cJSON *a,
                                          const cJSON *b)
{
    struct fact_list sides[2] = {facts_of(catalog, a, b), facts_of(catalog, b, a)};
    struct map values[2] = {values_of(&sides[0]), values_of(&sides[1])}, seen = {0};
    struct difference_list differences = {0};
    for (int rank = 0; rank < RANKS; rank++) {
        for (size_t side = 0; side < 2; side++) {
            LIST_EACH (const struct fact, fact, &sides[side]) {
                if (fact->rank != rank || !map_add(&seen, fact->what, fact))
                    continue;
                struct difference *difference = MEM_NEW(struct difference);
                *difference =
                    (struct difference){fact->what, map_get(&values[0], fact->what),
                                        map_get(&values[1], fact->what), rank < FIRST_UNLIKELY};
                /* An older report has no limits. */
                bool unknown =
                    str_starts(fact->what, "limit ") && !(difference->a && difference->b);
                if (!unknown && !str_equal(difference->a, difference->b))
                    list_add(&differences, difference);
            }
        }
    }
    return differences;
}
