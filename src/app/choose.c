#include "app/choose.h"

#include "base/text.h"
#include "fetch/url.h"
#include "host/libraries.h"
#include "os/fs.h"
#include "os/sys.h"
#include "store/derive.h"

#include <string.h>

enum { PIN_FORMAT = 1, LONGEST_ANSI_TREE = 200 };

/* One search, and what it learned on the way for the sake of a good message. */
struct search {
    const struct chooser *chooser;
    const struct request *request;
    struct choice *choice;
    struct err unfit;   /* why this machine cannot run a release */
    struct err newer;   /* a receipt from a later ocl-setup, which must not be replaced */
    struct err failure; /* of the first route that was passed over */
    const char *lacking;
    bool found;
};

const char *choose_pin_file(const struct release *release)
{
    return str_format("%s-%s.ocl-setup.json", release_id(release), release->target);
}

const char *choose_pin_text(const struct release *release)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", PIN_FORMAT);
    cJSON_AddItemToObject(json, "release", release_to_json(release));
    return json_print(json);
}

/* The loader reads its registry values and variables as ANSI, in each program's own code page. */
static const char *ansi_path_problem(const char *tree)
{
    for (const char *c = tree; *c; c++)
        if ((unsigned char)*c > 0x7f)
            return "a path with letters outside ASCII";
    return strlen(tree) > LONGEST_ANSI_TREE ? "a path that long" : NULL;
}

const char *choose_path_problem(const struct runtime *runtime, const struct release *release,
                                const char *tree)
{
    if (target_or_unknown(release->target)->ansi_driver_paths && !release->addon)
        return ansi_path_problem(tree);
    const char *unfit = runtime->unfit_characters ? strpbrk(tree, runtime->unfit_characters) : NULL;
    if (unfit)
        return *unfit == ' ' ? "a path with a space" : str_format("a path with '%c'", *unfit);
    LIST_EACH (const struct derived, derived, &release->derived)
        if (derived->prefix && strlen(tree) > PREFIX_ROOM)
            return str_format("a path longer than %d bytes", PREFIX_ROOM);
    return NULL;
}

/* A tree of the same version from another origin will do; one with other pins will not. */
static bool has_other_pins(const struct release *installed, const struct release *listed)
{
    LIST_EACH (const struct package, have, &installed->packages)
        LIST_EACH (const struct package, want, &listed->packages)
            if (str_equal(have->file, want->file) && !str_equal(have->sha256, want->sha256))
                return true;
    return false;
}

/* Whether installing it again could add a loader, which a machine that had one was spared. */
static bool offers_loader(const struct release *release)
{
    LIST_EACH (const struct package, package, &release->packages)
        if (str_equal(package->supplies, sys_target()->loader))
            return true;
    return !release->packages.count && !release->addon;
}

static bool take_installed(struct search *search, const struct release *release)
{
    const struct chooser *chooser = search->chooser;
    const struct app *app = chooser->app;
    const char *id = release_id(release);
    LIST_EACH (const char, root, &chooser->roots) {
        struct receipt *receipt = MEM_NEW(struct receipt);
        struct err e = {0};
        if (fs_kind(receipt_path(root, id)) == FS_MISSING)
            continue;
        const char *damage = NULL;
        bool readable = receipt_read(root, id, receipt, &e);
        if (!readable && e.kind == ERR_USAGE) {
            search->newer = e;
            return search->found = true;
        }
        if (!readable)
            say_warning(app->events, "%s; installing it again", e.message);
        else if ((damage = store_damage(receipt, app->options->verify)))
            say_warning(app->events,
                        "%s/%s is missing or damaged, or does not belong; installing %s again",
                        receipt->tree, damage, id);
        else if (!has_other_pins(&receipt->release, release) &&
                 (!search->request->runtime->locked ||
                  release_within(&receipt->release, release)) &&
                 !choose_path_problem(search->request->runtime, &receipt->release, receipt->tree) &&
                 (!chooser->need_loader || !offers_loader(release) || receipt_loader(receipt))) {
            search->choice->installed = receipt;
            return search->found = true;
        }
    }
    return false;
}

static bool take_offer(struct search *search, const struct release *release, struct err *e)
{
    const struct chooser *chooser = search->chooser;
    struct offer *offer = &search->choice->offer;
    struct err unfit = {0};
    if (chooser->roots.count && !host_meets(release, &unfit)) {
        err_wrap(&unfit, "%s %s cannot run here", release->runtime, release->version);
        if (!search->unfit.kind)
            search->unfit = unfit;
        return true;
    }
    struct strings present = {0};
    LIST_EACH (const struct package, package, &release->packages)
        if (package->supplies && chooser->roots.count &&
            (str_equal(package->supplies, sys_target()->loader)
                 ? !chooser->need_loader
                 : !!host_find_library(package->supplies)))
            list_add(&present, package->supplies);
    if (!fetcher_offer(chooser->fetcher, release, &present, offer, e))
        return false;
    search->found = offer->downloads.count;
    if (!search->lacking)
        search->lacking = offer->lacking;
    if (!search->failure.kind)
        search->failure = offer->failure;
    if (search->found && search->failure.kind)
        say_warning(chooser->app->events, "%s; trying %s", search->failure.message, offer->via);
    return true;
}

static bool search_listed(struct search *search, const struct release_list *candidates,
                          struct err *e)
{
    const char *version = NULL;
    LIST_EACH (const struct release, release, candidates) {
        /* A bad network must not decide the version. */
        if (search->failure.kind && !str_equal(version, release->version))
            break;
        if ((search->request->runtime->locked || !str_equal(version, release->version)) &&
            take_installed(search, release))
            break;
        version = release->version;
        if (!take_offer(search, release, e))
            return false;
        if (search->found)
            break;
    }
    return true;
}

static bool search_pin_file(struct search *search, struct release *release, struct err *e)
{
    const char *text = NULL, *file = choose_pin_file(release), *id = release_id(release);
    cJSON *json = NULL;
    if (!fetcher_read(search->chooser->fetcher, file, &text, e))
        return false;
    if (!text)
        return true;
    if (!json_parse_versioned(text, PIN_FORMAT, &json, e) ||
        !release_parse(json_get(json, "release"), release->runtime, release, e))
        return err_wrap(e, "cannot use %s", file);
    if (!str_equal(release_id(release), id) || release->origin >= ORIGIN_ARCHIVE)
        return err_set(e, ERR_INTEGRITY, "%s describes another version", file);
    release->untested = true;
    return take_offer(search, release, e);
}

static bool search_unlisted(struct search *search, const char *version, struct err *e)
{
    const struct chooser *chooser = search->chooser;
    const struct runtime *runtime = search->request->runtime;
    struct release *release = MEM_NEW(struct release);
    *release =
        (struct release){runtime->name, version, chooser->target->name, .addon = runtime->addon};
    if (take_installed(search, release))
        return true;
    if (!search_pin_file(search, release, e))
        return false;
    bool has_own_recipe = false;
    LIST_EACH (const struct recipe, recipe, &runtime->recipes)
        has_own_recipe |= str_equal(recipe->lookup.version, version) &&
                          str_glob_any(&recipe->targets, chooser->target->name);
    LIST_EACH (const struct recipe, recipe, &runtime->recipes) {
        if (search->found || !str_glob_any(&recipe->targets, chooser->target->name) ||
            !str_equal(recipe->lookup.version, has_own_recipe ? version : NULL))
            continue;
        struct lookup lookup = recipe->lookup;
        struct package_list packages = {0};
        lookup.version = version;
        lookup.target = chooser->target;
        lookup.elsewhere = !chooser->roots.count;
        if (!fetcher_resolve(chooser->fetcher, &lookup, &packages, e))
            return false;
        if (packages.count && (!catalog_untested(runtime, recipe, &lookup, &packages, release, e) ||
                               !take_offer(search, release, e)))
            return false;
    }
    return true;
}

static bool choose_archives(struct search *search, struct err *e)
{
    const struct options *options = search->chooser->app->options;
    struct offer *offer = &search->choice->offer;
    struct release *release = MEM_NEW(struct release);
    struct package_list packages = {0};
    struct strings locations = {0};
    for (size_t i = 0; i < options->urls.count; i++) {
        struct source source;
        if (!source_init(&source, options->urls.items[i], e))
            return false;
        struct package *package = MEM_NEW(struct package);
        *package = (struct package){.file = str_replace(url_file_name(source.location), " ", "_"),
                                    .sha256 = options->digests.items[i]};
        if (str_equal(source.location, text_redact(source.location)))
            package->url = source.location;
        list_add(&packages, package);
        list_add(&locations, source.location);
    }
    if (!catalog_archives(search->request, &packages, search->chooser->target, release, e))
        return false;
    if (take_installed(search, release))
        return true;
    *offer = (struct offer){release, .via = "--url"};
    if (fetcher_offer_cached(search->chooser->fetcher, &(struct strings){0}, offer))
        return true;
    for (size_t i = 0; i < locations.count; i++) {
        if (options->offline && url_is_http(locations.items[i]))
            return err_set(e, ERR_DOWNLOAD, "--offline forbids downloading %s",
                           (char *)locations.items[i]);
        offer_add(offer, release->packages.items[i], locations.items[i]);
    }
    return true;
}

static bool explain(const struct search *search, bool listed, struct err *e)
{
    const struct request *request = search->request;
    const char *name = request->runtime->name, *target = search->chooser->target->name;
    const char *versions = catalog_versions(request->runtime, search->chooser->target);
    const char *what = request->version ? str_format("%s@%s", name, request->version) : name;
    if (search->failure.kind)
        return err_store(e, search->failure);
    search->choice->unavailable = true;
    if (search->unfit.kind)
        return err_store(e, search->unfit);
    if (listed || search->lacking)
        return fetcher_explain(search->chooser->fetcher, what, search->lacking, e);
    if (!*versions)
        return err_set(e, ERR_USAGE, "the %s has no %s for %s",
                       request->runtime->locked ? "lock" : "catalogue", name, target);
    err_set(e, ERR_USAGE, "unknown version %s: it is in neither the catalogue nor an index", what);
    return err_fix(e, "choose one of %s, or pass --url and --sha256", versions);
}

static bool choose_version(struct search *search, struct err *e)
{
    const struct chooser *chooser = search->chooser;
    const struct request *request = search->request;
    const struct runtime *runtime = request->runtime;
    const char *reason = catalog_known_bad(runtime, request->version);
    if (reason) {
        err_set(e, ERR_USAGE, "%s %s is known to be bad: %s", runtime->name, request->version,
                reason);
        return err_fix(e, "choose one of %s", catalog_versions(runtime, chooser->target));
    }
    struct release_list candidates = catalog_candidates(request, chooser->target);
    if (!search_listed(search, &candidates, e))
        return false;
    if (request->version && !candidates.count && !search_unlisted(search, request->version, e))
        return false;
    /* With no version asked for, the distribution's own build is the last resort. */
    bool listed = candidates.count;
    LIST_EACH (const struct recipe, recipe, &runtime->recipes) {
        if (search->found || search->failure.kind || request->version || !recipe->lookup.version ||
            !str_glob_any(&recipe->targets, chooser->target->name))
            continue;
        listed = true;
        if (!search_unlisted(search, recipe->lookup.version, e))
            return false;
    }
    return search->found || explain(search, listed, e);
}

bool choose(const struct chooser *chooser, const struct request *request, struct choice *out,
            struct err *e)
{
    struct search search = {chooser, request, .choice = out};
    *out = (struct choice){.request = *request};
    bool ok = chooser->app->options->urls.count && !request->runtime->addon
                  ? choose_archives(&search, e)
                  : choose_version(&search, e);
    return search.newer.kind ? err_store(e, search.newer) : ok;
}

bool choose_again(const struct chooser *chooser, struct choice *choice, const struct err *e)
{
    const struct request request = choice->request;
    const char *version = choice->offer.release->version;
    return offer_refresh(&choice->offer, chooser->app->events, e) ||
           (offer_drop_route(&choice->offer, e) &&
            choose(chooser, &request, choice, &(struct err){0}) && !choice->installed &&
            str_equal(choice->offer.release->version, version));
}
