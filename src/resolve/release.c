#include "resolve/release.h"

#include "base/text.h"
#include "catalog/parts.h"
#include "fetch/http/url.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/sys.h"
#include "resolve/faults.h"
#include "resolve/location.h"
#include "store/derive.h"

enum { PIN_FORMAT = 1 };

/* One search for a release. It notes what it passed over, to explain a failure. */
struct search {
    const struct resolver *resolver;
    const struct request *request;
    struct tree *tree;
    struct err unfit;   /* why this machine cannot run a release */
    struct err newer;   /* a receipt from a later ocl-setup, which must not be replaced */
    struct err failure; /* the error of the first source or client that failed */
    struct err faulty;  /* a tree or a pin file that was passed over, since it computes wrongly */
    const char *lacking;
    /* The parts of a rejected tree; its replacement must have them too. */
    struct strings held_parts;
    bool found, unavailable;
    bool quiet; /* do not warn of damage, which another search reports */
};

const char *resolve_pin_file(const struct release *release)
{
    return str_format("%s-%s.ocl-setup.json", release_id(release), release->target);
}

const char *resolve_pin_text(const struct release *release)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", PIN_FORMAT);
    cJSON_AddItemToObject(json, "release", release_to_json(release));
    return json_print(json);
}

/* Whether the two releases give one file different digests. A tree of the same version from another
 * origin is acceptable, but such a tree is not. */
static bool has_other_pins(const struct release *installed, const struct release *listed)
{
    LIST_EACH (const struct package, have, &installed->packages)
        LIST_EACH (const struct package, want, &listed->packages)
            if (str_equal(have->file, want->file) && !str_equal(have->sha256, want->sha256))
                return true;
    return false;
}

/* Whether installing it again could add a loader. The loader's package is skipped on a machine that
 * has one. */
static bool offers_loader(const struct release *release)
{
    LIST_EACH (const struct package, package, &release->packages)
        if (str_equal(package->supplies, sys_target()->loader))
            return true;
    return !release->packages.count && !release->addon;
}

static bool is_faulty(struct search *search, const struct release *release, const char *whose)
{
    return faults_find(search->request->runtime, release, whose, &search->faulty);
}

static bool serves(const struct search *search, const struct receipt *receipt,
                   const struct release *release)
{
    const struct runtime *runtime = search->request->runtime;
    const struct strings parts = parts_of(release);
    return !has_other_pins(&receipt->release, release) && parts_cover(&receipt->release, release) &&
           (!runtime->locked || release_within(parts_select(&receipt->release, &parts), release)) &&
           !location_problem(runtime, &receipt->release, receipt->tree) &&
           (!search->resolver->needs_loader || !offers_loader(release) || receipt_loader(receipt));
}

static bool take_installed(struct search *search, const struct release *release)
{
    const struct resolver *resolver = search->resolver;
    const char *id = release_id(release);
    LIST_EACH (const char, root, &resolver->roots) {
        struct receipt receipt;
        struct err e = {0};
        bool readable = receipt_read(root, id, &receipt, &e);
        if (!readable && fs_kind(receipt_path(root, id)) == FS_MISSING)
            continue;
        if (!readable && e.kind == ERR_USAGE) {
            search->newer = e;
            return search->found = true;
        }
        const char *damage = readable ? store_damage(&receipt, resolver->verify) : NULL;
        if (!readable && !search->quiet)
            say_warning(resolver->events, "%s; installing it again", e.message);
        if (damage && !search->quiet)
            say_warning(resolver->events,
                        "%s/%s is missing or damaged, or does not belong; installing %s again",
                        receipt.tree, damage, id);
        if (readable && !damage && !is_faulty(search, &receipt.release, "the installed") &&
            serves(search, &receipt, release)) {
            search->tree->receipt = receipt;
            search->tree->source =
                resolver->verify || !derive_is_current(&receipt) ? TREE_MOVED : TREE_INSTALLED;
            return search->found = true;
        }
        if (readable && !search->held_parts.count)
            search->held_parts = parts_of(&receipt.release);
    }
    return false;
}

static bool take_offer(struct search *search, const struct release *release, struct err *e)
{
    const struct resolver *resolver = search->resolver;
    struct offer *offer = &search->tree->offer;
    struct err unfit = {0};
    if (resolver->roots.count && release->for_old_hosts && !host_meets(release, &unfit))
        release = release->for_old_hosts;
    if (resolver->roots.count && !host_meets(release, &unfit)) {
        err_wrap(&unfit, "%s %s cannot run here", release->runtime, release->version);
        if (!search->unfit.kind)
            search->unfit = unfit;
        return true;
    }
    struct strings present = {0};
    LIST_EACH (const struct package, package, &release->packages)
        if (package->supplies && resolver->roots.count &&
            (str_equal(package->supplies, sys_target()->loader)
                 ? !resolver->needs_loader
                 : !!host_find_library(package->supplies)))
            list_add(&present, package->supplies);
    if (!fetcher_offer(resolver->fetcher, release, &present, offer, e))
        return false;
    search->found = offer->downloads.count;
    if (!search->lacking)
        search->lacking = offer->lacking;
    if (!search->failure.kind)
        search->failure = offer->failure;
    if (search->found && search->failure.kind)
        say_warning(resolver->events, "%s; trying %s", search->failure.message, offer->via);
    return true;
}

/* If the installed tree lacks a derived file that the catalogue now lists, download it again,
 * provided that a source has it. Otherwise keep it. */
static void renew(const struct search *search, const struct release_list *candidates)
{
    const struct release *old = &search->tree->receipt.release;
    struct tree fresh = {search->tree->runtime, .source = TREE_OFFERED};
    const struct strings parts = parts_of(old);
    struct search again = {search->resolver, search->request, .tree = &fresh};
    LIST_EACH (const struct release, release, candidates)
        if (!again.found && release_derives_more(release, old))
            take_offer(&again, parts_select(release, &parts), &(struct err){0});
    if (again.found)
        *search->tree = fresh;
}

static bool search_listed(struct search *search, const struct release_list *candidates,
                          struct err *e)
{
    const struct strings *named = &search->request->parts;
    const char *version = NULL;
    LIST_EACH (const struct release, release, candidates) {
        /* A bad network must not decide the version. */
        if (search->failure.kind && !str_equal(version, release->version))
            break;
        if ((search->request->runtime->locked || !str_equal(version, release->version)) &&
            take_installed(search, parts_select(release, named))) {
            renew(search, candidates);
            break;
        }
        version = release->version;
        const struct strings parts = named->count ? str_union(named, &search->held_parts) : *named;
        if (!take_offer(search, parts_select(release, &parts), e))
            return false;
        if (search->found)
            break;
    }
    return true;
}

static bool search_pin_file(struct search *search, struct release *release, struct err *e)
{
    const char *text = NULL, *file = resolve_pin_file(release), *id = release_id(release);
    cJSON *json = NULL;
    if (!fetcher_read(search->resolver->fetcher, file, &text, e))
        return false;
    if (!text)
        return true;
    if (!json_parse_versioned(text, PIN_FORMAT, &json, e) ||
        !release_parse(json_get(json, "release"), release->runtime, release, e))
        return err_wrap(e, "cannot use %s", file);
    if (!str_equal(release_id(release), id) || release->origin >= ORIGIN_ARCHIVE)
        return err_set(e, ERR_INTEGRITY, "%s describes another version", file);
    release->untested = true;
    return is_faulty(search, release, "the fetched") || take_offer(search, release, e);
}

static bool search_unlisted(struct search *search, const char *version, struct err *e)
{
    const struct resolver *resolver = search->resolver;
    const struct runtime *runtime = search->request->runtime;
    struct release *release = MEM_NEW(struct release);
    *release =
        (struct release){runtime->name, version, resolver->target->name, .addon = runtime->addon};
    if (take_installed(search, release))
        return true;
    if (!search_pin_file(search, release, e))
        return false;
    bool has_own_recipe = false;
    LIST_EACH (const struct recipe, recipe, &runtime->recipes)
        has_own_recipe |= str_equal(recipe->lookup.version, version) &&
                          str_glob_any(&recipe->targets, resolver->target->name);
    LIST_EACH (const struct recipe, recipe, &runtime->recipes) {
        if (search->found || !str_glob_any(&recipe->targets, resolver->target->name) ||
            !str_equal(recipe->lookup.version, has_own_recipe ? version : NULL))
            continue;
        struct lookup lookup = recipe->lookup;
        struct package_list packages = {0};
        lookup.version = version;
        lookup.target = resolver->target;
        lookup.elsewhere = !resolver->roots.count;
        if (!fetcher_resolve(resolver->fetcher, &lookup, &packages, e))
            return false;
        if (packages.count && (!catalog_untested(runtime, recipe, &lookup, &packages, release, e) ||
                               !take_offer(search, release, e)))
            return false;
    }
    return true;
}

static bool choose_archives(struct search *search, struct err *e)
{
    const struct sources *sources = search->resolver->sources;
    struct offer *offer = &search->tree->offer;
    struct release *release = MEM_NEW(struct release);
    struct package_list packages = {0};
    struct strings locations = {0};
    for (size_t i = 0; i < sources->urls.count; i++) {
        struct source source;
        if (!source_init(&source, sources->urls.items[i], e))
            return false;
        struct package *package = MEM_NEW(struct package);
        *package = (struct package){.file = str_replace(url_file_name(source.location), " ", "_"),
                                    .sha256 = sources->digests.items[i]};
        if (str_equal(source.location, text_redact(source.location)))
            package->url = source.location;
        list_add(&packages, package);
        list_add(&locations, source.location);
    }
    if (!catalog_archives(search->request, &packages, search->resolver->target, release, e))
        return false;
    if (take_installed(search, release))
        return true;
    *offer = (struct offer){release, .via = "--url"};
    if (fetcher_offer_cached(search->resolver->fetcher, &(struct strings){0}, offer))
        return true;
    for (size_t i = 0; i < locations.count; i++) {
        if (sources->offline && url_is_http(locations.items[i]))
            return err_set(e, ERR_DOWNLOAD, "--offline forbids downloading %s",
                           (char *)locations.items[i]);
        offer_add(offer, release->packages.items[i], locations.items[i]);
    }
    return true;
}

static bool suggest_runtimes(const struct resolver *resolver, struct err *e)
{
    struct strings names = {0};
    LIST_EACH (const struct runtime, runtime, &resolver->catalog->runtimes)
        if (*catalog_versions(runtime, resolver->target))
            list_add(&names, runtime->name);
    return names.count && err_fix(e, "use %s there", str_join(&names, " or "));
}

static bool explain(struct search *search, bool listed, struct err *e)
{
    const struct request *request = search->request;
    const char *name = request->runtime->name, *target = search->resolver->target->name;
    const char *versions = catalog_versions(request->runtime, search->resolver->target);
    const char *what = request->version ? str_format("%s@%s", name, request->version) : name;
    if (search->failure.kind)
        return err_store(e, search->failure);
    search->unavailable = true;
    if (search->unfit.kind)
        return err_store(e, search->unfit);
    if (listed || search->lacking)
        return fetcher_explain(search->resolver->fetcher, what, search->lacking, e);
    if (!*versions) {
        err_set(e, ERR_USAGE, "the %s has no %s for %s",
                request->runtime->locked ? "lock" : "catalogue", name, target);
        if (request->runtime->elsewhere)
            return err_fix(e, "%s", request->runtime->elsewhere);
        return !request->runtime->addon && !request->runtime->locked &&
               suggest_runtimes(search->resolver, e);
    }
    err_set(e, ERR_USAGE, "unknown version %s: it is in neither the catalogue nor an index", what);
    return err_fix(e, "choose one of %s, or pass --url and --sha256", versions);
}

static bool choose_version(struct search *search, struct err *e)
{
    const struct resolver *resolver = search->resolver;
    const struct request *request = search->request;
    const struct runtime *runtime = request->runtime;
    const char *reason = catalog_known_bad(runtime, request->version);
    if (reason) {
        err_set(e, ERR_USAGE, "%s %s is known to be bad: %s", runtime->name, request->version,
                reason);
        return err_fix(e, "choose one of %s", catalog_versions(runtime, resolver->target));
    }
    struct release_list candidates = catalog_candidates(request, resolver->target);
    if (!search_listed(search, &candidates, e))
        return false;
    if (request->version && !candidates.count && !search_unlisted(search, request->version, e))
        return false;
    /* If no version was asked for, last try the recipes that are for one fixed version, in their
     * order. */
    bool listed = candidates.count;
    struct err failure = {0};
    LIST_EACH (const struct recipe, recipe, &runtime->recipes) {
        if (search->found || search->failure.kind || request->version || !recipe->lookup.version ||
            !str_glob_any(&recipe->targets, resolver->target->name))
            continue;
        listed = true;
        if (failure.kind)
            say_warning(resolver->events, "%s; trying %s@%s", failure.message, runtime->name,
                        recipe->lookup.version);
        if (search_unlisted(search, recipe->lookup.version, e))
            failure = (struct err){0};
        else if ((failure = *e).kind != ERR_DOWNLOAD)
            return false;
    }
    if (failure.kind)
        return false;
    return search->found || explain(search, listed, e);
}

static const struct release *release_of(const struct tree *tree)
{
    return tree->source == TREE_OFFERED ? tree->offer.release : &tree->receipt.release;
}

/* Explains that the tree we have is faulty, and that it could not be replaced. */
static bool explain_faulty(const struct search *search, struct err *e)
{
    const struct request *request = search->request;
    const char *name = request->runtime->name,
               *what = request->version ? str_format("%s@%s", name, request->version) : name;
    err_set(e, ERR_INTEGRITY, "%s. It cannot be replaced: %s", search->faulty.message, e->message);
    return err_fix(e,
                   "run `ocl-setup install %s` where its packages can be had. A folder for --from "
                   "must be filled again first, with `ocl-setup fetch %s --to DIR`",
                   what, what);
}

bool resolve_release(const struct resolver *resolver, const struct request *request,
                     struct tree *out, bool *unavailable, struct err *e)
{
    struct request vetted = *request;
    struct search search = {resolver, &vetted, .tree = out};
    *out = (struct tree){request->runtime, .source = TREE_OFFERED};
    if (resolver->target->instead) {
        err_set(e, ERR_USAGE, "ocl-setup has no runtime for %s", resolver->target->name);
        return err_fix(e, "%s", resolver->target->instead);
    }
    if (request->runtime->locked && !faults_vet_lock(resolver, &vetted, e))
        return false;
    bool ok = resolver->sources->urls.count && !request->runtime->addon
                  ? choose_archives(&search, e)
                  : choose_version(&search, e);
    *unavailable = search.unavailable;
    if (search.newer.kind)
        return err_store(e, search.newer);
    if (search.faulty.kind && !ok)
        return explain_faulty(&search, e);
    if (search.faulty.kind && out->source == TREE_OFFERED)
        say_step(resolver->events, "Replacing a tree, since %s", search.faulty.message);
    return ok;
}

bool resolve_wired(const struct resolver *resolver, const struct runtime *runtime,
                   const struct wired *entry, struct tree *out)
{
    struct resolver there = *resolver;
    struct search search = {&there, &(struct request){.runtime = runtime}, out, .quiet = true};
    there.roots = str_split(entry->root, "");
    *out = (struct tree){.runtime = runtime};
    const struct release wired = {entry->runtime, .version = entry->version,
                                  .addon = runtime->addon};
    return take_installed(&search, &wired) && !search.newer.kind;
}

bool resolve_again(const struct resolver *resolver, const struct request *request,
                   struct tree *tree, const struct err *e)
{
    const char *version = tree->offer.release->version;
    return offer_refresh(&tree->offer, resolver->events, e) ||
           (offer_drop_route(&tree->offer, e) &&
            resolve_release(resolver, request, tree, &(bool){false}, &(struct err){0}) &&
            str_equal(release_of(tree)->version, version));
}
