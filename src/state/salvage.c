#include "state/salvage.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

/* The runtime in the name of one of our .icd files; NULL for any other file. */
static const char *runtime_of_icd(const char *path)
{
    const char *name = path_name(path), *pattern = icd_file_name("*");
    return str_glob(pattern, name)
               ? str_slice(name + strcspn(pattern, "*"), strlen(name) - strlen(pattern) + 1)
               : NULL;
}

void salvage_blank_icds(const char *folder, struct icd_list *icds)
{
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name);
        const char *text = runtime_of_icd(name) ? fs_read_text(path) : NULL;
        if (text && !*text)
            list_add(icds, MEM_COPY((&(struct icd){path, "", .real = ""})));
    }
}

/* The tree of ours that holds a library, or NULL. */
static const char *tree_holding(const char *library)
{
    for (const char *path = library; !str_equal(path, path_parent(path));)
        if (is_runtime_tree(path = path_parent(path)))
            return path;
    return NULL;
}

static const struct wired *trace_of(const char *runtime, const char *library)
{
    return MEM_COPY((&(struct wired){.runtime = runtime, .library = library}));
}

static struct wiring traces_in_etc(void)
{
    struct wiring traces = {.loader = fs_kind(LOADER_CONF) != FS_MISSING};
    struct icd_list icds = host_read_vendors(SYSTEM_VENDORS);
    salvage_blank_icds(SYSTEM_VENDORS, &icds);
    LIST_EACH (const struct icd, icd, &icds)
        if (runtime_of_icd(icd->path))
            list_add(&traces.drivers, trace_of(runtime_of_icd(icd->path), icd->library));
    if (fs_kind(LEVEL_ZERO_CONF) != FS_MISSING)
        list_add(&traces.addons, trace_of(LEVEL_ZERO, ""));
    return traces;
}

static struct wiring traces_in_registry(void)
{
    struct wiring traces = {0};
    struct registry_value_list values = registry_values(VENDORS_KEY);
    LIST_EACH (const struct registry_value, value, &values) {
        const char *library = str_replace(value->name, "\\", "/"), *tree = tree_holding(library);
        struct strings icds =
            tree ? fs_list(receipt_vendors(&(struct receipt){.tree = tree})) : (struct strings){0};
        if (icds.count && runtime_of_icd(icds.items[0]))
            list_add(&traces.drivers, trace_of(runtime_of_icd(icds.items[0]), library));
    }
    return traces;
}

/* Whether the entry is what is really wired for the machine. A root's record keeps its entry even
 * after another root has replaced that system wiring. */
static bool is_traced(const struct wiring *traces, const struct wired *entry)
{
    const struct wired *trace = wiring_find(traces, entry->runtime);
    return entry->system && trace &&
           (!*trace->library || str_equal(trace->library, wired_exposed(entry)));
}

static void take_from_root(struct state *state, const char *root)
{
    struct wiring wiring, *system = &state->system;
    wiring_read(wiring_path(root), &wiring, &(struct err){0});
    LIST_EACH (const struct wired, driver, &wiring.drivers)
        if (is_traced(&state->system_traces, driver) && !wiring_find(system, driver->runtime))
            wiring_put(system, driver);
    LIST_EACH (const struct wired, addon, &wiring.addons)
        if (is_traced(&state->system_traces, addon) && !wiring_find(system, addon->runtime))
            wiring_put_addon(system, addon);
    LIST_EACH (const char, name, &wiring.preferred)
        if (wiring_find(system, name))
            str_list_once(&system->preferred, name);
}

void salvage_system(struct state *state)
{
    const struct machine *machine = &state->machine;
    struct strings roots = str_split(state->named_root, "");
    state->system_traces =
        machine->target->registration == REGISTER_REGISTRY ? traces_in_registry() : traces_in_etc();
    state->system.loader = state->system_traces.loader;
    str_list_once(&roots, machine->system_root);
    LIST_EACH (const struct wired, trace, &state->system_traces.drivers) {
        const char *tree = *trace->library ? tree_holding(trace->library) : NULL;
        if (tree)
            str_list_once(&roots, path_parent(path_parent(tree)));
    }
    LIST_EACH (const char, root, &roots)
        take_from_root(state, root);
}

struct wiring salvage_root(const struct state *state, const char *root)
{
    struct wiring wiring = {state->system.drivers, state->system.addons,
                            .preferred = state->system.preferred};
    struct wired_list entries = wiring_entries(&state->system);
    LIST_EACH (const struct wired, entry, &entries)
        if (!str_equal(entry->root, root))
            wiring_drop(&wiring, entry->runtime);
    return wiring;
}

void salvage_tree(const struct catalog *catalog, const struct machine *machine,
                  struct installed *tree)
{
    struct receipt *receipt = &tree->receipt;
    struct strings homes = str_unique(&machine->job_roots);
    list_add(&homes, machine->system_root);
    list_add(&homes, sys_place(PLACE_SPARE_ROOT));
    LIST_EACH (const char, home, &homes) {
        const char *path = str_format("%s/%s-%.12s", fs_resolve(path_join(home, "diverted")),
                                      tree->id, sha256_of_text(receipt->root));
        if (!tree->is_ours && is_runtime_tree(path)) {
            receipt->tree = path;
            receipt->diverted = tree->is_ours = true;
        }
    }
    /* The power cut may have taken the whole tree too. */
    for (const char *dash = tree->id; (dash = strchr(dash, '-')); dash++)
        tree->is_ours |= fs_kind(receipt->tree) == FS_MISSING &&
                         catalog_runtime(catalog, str_slice(tree->id, (size_t)(dash - tree->id)));
}
