#include "fetch/find/client.h"

#include "base/path.h"
#include "fetch/find/conda_index.h"
#include "fetch/find/conda_solver.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

/* The user's configuration: an object for each of conda's sources of settings, or a single one for
 * mamba. */
static const cJSON *user_settings(struct client *conda)
{
    if (conda->settings)
        return conda->settings;
    bool by_place = str_starts(conda->name, "conda");
    struct proc proc = client_command(conda);
    proc_args(&proc, "config", by_place ? "--show-sources" : "list", "--json", NULL);
    client_run(conda, &proc, &(struct err){0});
    const cJSON *answer =
        json_parse(str_format(by_place ? "%s" : "[%s]", proc.output), &(struct err){0});
    return conda->settings = answer ? answer : cJSON_CreateArray();
}

/* Whether `channels` holds the address of a copy of conda-forge. */
static bool lists_a_mirror(struct client *conda)
{
    JSON_EACH (place, user_settings(conda)) {
        struct strings channels = json_texts(json_get(place, "channels"));
        LIST_EACH (const char, channel, &channels)
            if (str_glob("*://**conda-forge**", channel))
                return true;
    }
    return false;
}

static bool conda_has_own_index(struct client *conda)
{
    struct strings keys =
        str_split("channel_alias custom_channels custom_multichannels mirrored_channels", " ");
    JSON_EACH (place, user_settings(conda))
        LIST_EACH (const char, key, &keys)
            if (json_get(place, key))
                return true;
    return lists_a_mirror(conda);
}

static struct proc create_command(struct client *conda, const struct target *target)
{
    struct proc proc = client_command(conda);
    /* We install nothing in this prefix. But an earlier call leaves the folder behind, and the next
     * call would refuse it. */
    const char *prefix = path_join(conda->folder, "unused");
    fs_remove_tree(prefix, &(struct err){0});
    list_add(&proc.env, "CONDA_REGISTER_ENVS=false");
    proc_args(&proc, "create", "--yes", "--prefix", prefix, NULL);
    if (!lists_a_mirror(conda))
        proc_args(&proc, "--override-channels", "--channel", "conda-forge", NULL);
    list_add(&proc.env, str_format("CONDA_PKGS_DIRS=%s", path_join(conda->folder, "pkgs")));
    list_add(&proc.env, str_format("CONDA_SUBDIR=%s", target->conda_subdir));
    /* The solver wants a glibc for any Linux package, even one that holds only headers. */
    if (target->glibc_linker && !sys_target()->glibc_linker)
        list_add(&proc.env, "CONDA_OVERRIDE_GLIBC=2.28");
    if (!sys_env("MAMBA_ROOT_PREFIX") && str_equal(conda->name, "micromamba"))
        list_add(&proc.env, str_format("MAMBA_ROOT_PREFIX=%s", path_join(conda->folder, "root")));
    return proc;
}

static bool conda_download(struct client *conda, const struct package_list *packages,
                           const struct target *target, struct err *e)
{
    struct proc proc = create_command(conda, target);
    proc_args(&proc, "--no-deps", "--download-only", NULL);
    LIST_EACH (const struct package, package, packages)
        proc_args(&proc, str_format("%s=%s=%s", package->name, package->version, package->build),
                  NULL);
    if (client_run(conda, &proc, e))
        return true;
    /* The solver runs even with --no-deps, and may refuse pins that we know work together. So try
     * each package alone. */
    if (packages->count == 1 || proc.timed_out || conda->stop)
        return false;
    LIST_EACH (const struct package, package, packages) {
        struct package_list one = {0};
        list_add(&one, package);
        if (!conda_download(conda, &one, target, e))
            return false;
    }
    return true;
}

static bool conda_resolve(struct client *conda, const struct lookup *lookup,
                          struct package_list *packages, struct err *e)
{
    struct proc proc = create_command(conda, lookup->target);
    proc_args(&proc, "--dry-run", "--json", NULL);
    list_extend(&proc.argv, &lookup->extras);
    LIST_EACH (const char, seed, &lookup->seeds)
        proc_args(&proc, str_format("%s==%s", seed, lookup->version), NULL);
    if (!client_run(conda, &proc, e)) {
        struct conda_refusal refusal = conda_read_refusal(proc.output, &lookup->seeds);
        if (!refusal.reason)
            return refusal.absent;
        err_set(e, ERR_DOWNLOAD, "%s %s exists, but could not be solved by %s: %s",
                str_join(&lookup->seeds, " and "), lookup->version, conda->name,
                str_trim(refusal.reason));
        return err_fix(
            e, "choose another version; `ocl-setup list --available` shows the tested ones");
    }
    const cJSON *plan = json_parse(proc.output, e);
    if (!plan) {
        e->kind = ERR_DOWNLOAD;
        return err_wrap(e, "cannot read the answer of %s", conda->name);
    }
    JSON_EACH (record, json_get(json_get(plan, "actions"), "FETCH"))
        if (str_glob_any(&lookup->names, json_text(record, "name")))
            list_add(packages, conda_package(record));
    return true;
}

bool client_find_conda(struct client *client)
{
    client->download = conda_download;
    client->resolve = conda_resolve;
    client->has_own_index = conda_has_own_index;
    const char *program = proc_find_conda();
    if (program) {
        client->name = str_replace(path_name(fs_resolve(program)), ".exe", "");
        list_add(&client->command, program);
    }
    return program;
}
