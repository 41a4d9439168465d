#include "resolve/location.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"
#include "state/read.h"
#include "store/patch.h"

#include <string.h>

enum { LONGEST_ANSI_TREE = 200 };

/* The loader reads its registry values and variables as ANSI, in each program's own code page. */
static const char *ansi_path_problem(const char *tree)
{
    for (const char *c = tree; *c; c++)
        if ((unsigned char)*c > 0x7f)
            return "a path with letters outside ASCII";
    return strlen(tree) > LONGEST_ANSI_TREE ? "a path that long" : NULL;
}

const char *location_problem(const struct runtime *runtime, const struct release *release,
                             const char *tree)
{
    if (target_or_unknown(release->target)->ansi_driver_paths)
        return release->addon ? NULL : ansi_path_problem(tree);
    /* The dynamic linker expands these in the path of a library. */
    static const char *const TOKENS[] = {"$ORIGIN", "$LIB", "$PLATFORM", "${"};
    for (size_t i = 0; i < COUNT(TOKENS); i++)
        if (strstr(tree, TOKENS[i]))
            return str_format("a path with '%s'", TOKENS[i]);
    const char *unfit = runtime->unfit_characters ? strpbrk(tree, runtime->unfit_characters) : NULL;
    if (unfit)
        return *unfit == ' ' ? "a path with a space" : str_format("a path with '%c'", *unfit);
    LIST_EACH (const struct derived, derived, &release->derived)
        if (derived->prefix && strlen(tree) > PREFIX_ROOM)
            return str_format("a path longer than %d bytes", PREFIX_ROOM);
    return NULL;
}

/* Puts the tree outside its root, for a runtime that cannot work below the root's path. A link to
 * the tree would not help. */
static bool divert(const struct machine *machine, const struct place *place,
                   const struct runtime *runtime, struct receipt *receipt)
{
    struct strings homes =
        place->system ? str_split(machine->system_root, "") : str_unique(&machine->job_roots);
    list_add(&homes, sys_place(PLACE_SPARE_ROOT));
    receipt->diverted = true;
    LIST_EACH (const char, home, &homes) {
        const char *folder = fs_resolve(path_join(home, "diverted"));
        receipt->tree = str_format("%s/%s-%.12s", folder, release_id(&receipt->release),
                                   sha256_of_text(receipt->root));
        if (!location_problem(runtime, &receipt->release, receipt->tree) &&
            (!machine->target->unix_permissions || !fs_unsafe_part(folder)) &&
            (place->store.writer.sudo || fs_can_write(folder)))
            return true;
    }
    return false;
}

bool resolve_location(const struct machine *machine, const struct place *place, struct tree *tree,
                      struct err *e)
{
    if (!tree->runtime->addon && !plan_can_register(machine, e))
        return false;
    struct receipt *receipt = &tree->receipt;
    const char *id = release_id(tree->offer.release), *root = place->store.root;
    *receipt = (struct receipt){*tree->offer.release, root, .tree = receipt_usual_tree(root, id)};
    receipt->release.packages = (struct package_list){0};
    LIST_EACH (const struct download, download, &tree->offer.downloads)
        list_add(&receipt->release.packages, download->package);
    receipt_foresee(receipt);
    const char *problem = location_problem(tree->runtime, &receipt->release, receipt->tree);
    if (problem && !divert(machine, place, tree->runtime, receipt)) {
        err_set(e, ERR_DISK, "%s cannot run in %s, and no default folder will do instead", id,
                problem);
        return err_fix(e, "pass another --root");
    }
    tree->replaces_a_build = store_holds_another_build(receipt);
    return true;
}

bool resolve_place(struct state *state, enum scope wanted, const char *foreign,
                   struct events *events, struct place *out, struct err *e)
{
    const struct machine *machine = &state->machine;
    const char *root = state->named_root ? state->named_root : machine->system_root,
               *warning = NULL;
    struct scope_facts facts = {wanted, .target = machine->target};
    if (wanted != SCOPE_JOB || machine->target->elevation_hides_variables) {
        state_learn_privilege(state);
        facts.privilege = machine->privilege;
        facts.folder = foreign && !fs_unsafe_part(root) ? foreign : root;
        facts.unsafe_part = fs_unsafe_part(facts.folder);
        facts.private_part = fs_private_part(foreign ? foreign : root);
    }
    bool system = false;
    if (!scope_decide(&facts, &system, &warning, e))
        return false;
    /* A hosted runner leaves /opt writable by all, but has no other users, so do not warn there. */
    if (warning && facts.unsafe_part && machine->single_use)
        say_detail(events, "%s", warning);
    else if (warning)
        say_warning(events, "%s", warning);
    return place_in_scope(state, system, out, e);
}
