#include "check/report.h"

#include "base/path.h"
#include "catalog/level_zero.h"
#include "catalog/settings.h"
#include "check/describe.h"
#include "check/libraries.h"
#include "ci/service.h"
#include "host/cpu.h"
#include "host/job.h"
#include "host/libraries.h"
#include "host/oneapi.h"
#include "os/conditions.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "plan/variables.h"
#include "report/lock.h"

#include <string.h>

static const char *distribution(void)
{
    const char *file = sys_target()->os_release_file;
    struct strings lines = str_split(file ? fs_read_text(file) : NULL, "\n");
    LIST_EACH (const char, line, &lines)
        if (str_starts(line, "PRETTY_NAME="))
            return str_replace(strchr(line, '=') + 1, "\"", "");
    return sys_env("ImageOS");
}

static void add_machine(cJSON *json)
{
    static const char *const PRIVILEGES[] = {"none", "sudo", "root"};

    const char *file = sys_target()->kernel_release_file,
               *kernel = file ? fs_read_text(file) : NULL;

    cJSON *os = cJSON_AddObjectToObject(json, "os"),
          *processor = cJSON_AddObjectToObject(json, "cpu");
    json_put(os, "target", sys_target()->name);
    json_put(os, "name", distribution());
    json_put(os, "kernel", kernel ? str_trim(kernel) : NULL);
    json_put(os, "glibc", host_glibc());
    struct cpu cpu = host_cpu();
    json_put(processor, "model", cpu.model);
    cJSON_AddNumberToObject(processor, "cores", sys_cores());
    json_put_texts(processor, "features", &cpu.features);
    json_put(json, "privilege", PRIVILEGES[host_privilege()]);
    cJSON *limits = cJSON_AddObjectToObject(json, "limits");
    struct condition_list conditions = conditions_of_caller();
    LIST_EACH (const struct condition, condition, &conditions)
        json_put(limits, condition->name, condition->value);
}

/* A tree usually lies in the root that has its receipt, but a diverted tree does not. So search the
 * other roots too. */
static void add_receipt(const struct checker *checker, const char *tree,
                        struct receipt_list *receipts)
{
    struct strings roots = str_split(path_parent(path_parent(tree)), "");
    list_extend(&roots, &checker->roots);
    LIST_EACH (const char, root, &roots) {
        struct strings ids = receipt_ids(root);
        LIST_EACH (const char, id, &ids) {
            struct receipt receipt;
            if (str_starts(path_name(tree), id) &&
                receipt_read(root, id, &receipt, &(struct err){0}) &&
                str_equal(receipt.tree, tree)) {
                list_add(receipts, MEM_COPY(&receipt));
                return;
            }
        }
    }
}

static void add_compiler(const struct checker *checker, const struct strings *env,
                         struct receipt_list *receipts)
{
    const struct compiler compiler = oneapi_compiler(env);
    const struct library_tree_list libraries = libraries_in(checker->catalog, env);
    if (compiler.prefix)
        add_receipt(checker, compiler.prefix, receipts);
    LIST_EACH (const struct library_tree, library, &libraries)
        add_receipt(checker, library->tree, receipts);
}

static void add_runtimes(const struct checker *checker, cJSON *json,
                         const struct receipt_list *drivers, const struct strings *env)
{
    struct receipt_list all = {0}, *receipts = &all;
    list_extend(&all, drivers);
    add_compiler(checker, env, &all);
    const char *driver = level_zero_our_driver(proc_variable(env, LEVEL_ZERO_DRIVERS_VARIABLE));
    if (driver)
        add_receipt(checker, path_parent(path_parent(driver)), &all);
    struct release_list pinned = {0};
    cJSON *runtimes = cJSON_AddArrayToObject(json, "runtimes"),
          *addons = cJSON_AddArrayToObject(json, "addons");
    LIST_EACH (const struct receipt, receipt, receipts) {
        cJSON *item = json_append_object(receipt->release.addon ? addons : runtimes);
        json_put(item, "name", receipt->release.runtime);
        json_put(item, "version", release_own_version(&receipt->release));
        json_put(item, "origin", origin_name(receipt->release.origin));
        if (!receipt->release.found)
            list_add(&pinned, &receipt->release);
    }
    cJSON_AddItemToObject(json, "lock", lock_to_json(&pinned));
}

/* Leaves out the device selectors that we set ourselves, since they follow from the runtime. */
static void add_variables(const struct checker *checker, cJSON *json, const struct strings *env)
{
    cJSON *variables = cJSON_AddObjectToObject(json, "variables");
    struct strings names = settings_all(checker->catalog);
    LIST_EACH (const char, name, &names)
        if (proc_variable(env, name) &&
            !variables_is_our_selector(proc_variable(env, SELECTOR_RECORD), name,
                                       proc_variable(env, name)))
            json_put(variables, name, proc_variable(env, name));
}

static cJSON *describe_python(const struct checker *checker, const struct strings *env)
{
    const char *named = checker->request.python, *cache = ci_tool_cache();
    const char *command = named ? named : python_on_path();
    cJSON *json = command ? python_inventory(command, env, checker->request.timeout) : NULL;
    const char *prefix = json_text(json, "prefix");
    if (!prefix)
        return cJSON_CreateNull();
    /* The distribution's own Python is probably not part of the job, unless the user named it. */
    bool own = named || json_flag(json, "isolated") ||
               (cache && path_within(fs_resolve(prefix), fs_resolve(cache)));
    cJSON_DeleteItemFromObject(json, "isolated");
    cJSON_AddBoolToObject(json, "rebuild", own);
    return json;
}

cJSON *report_build(const struct checker *checker, const struct check *check, bool ok,
                    const struct receipt_list *receipts, const struct rules *rules,
                    const struct strings *env)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", 1);
    json_put(json, "kind", "report");
    json_put(json, "tool", OCL_SETUP_VERSION);
    add_machine(json);
    add_variables(checker, json, env);
    cJSON_AddItemToObject(json, "python", describe_python(checker, env));
    cJSON *results = cJSON_AddObjectToObject(json, "check");
    cJSON_AddBoolToObject(results, "ok", ok);
    cJSON_AddBoolToObject(results, "computed", !checker->request.list_only);
    json_put(results, "through",
             checker->request.python    ? "python"
             : checker->request.program ? "program"
                                        : "any");
    describe_check(results, check);
    if (check->diagnosis)
        cJSON_AddItemToObject(json, "drivers", describe_drivers(check));
    LIST_EACH (const struct device, device, &check->listing.devices)
        if (device->like && !json_get(json, "like"))
            cJSON_AddItemToObject(json, "like", profile_to_json(device->like));
    rules_put(json, rules);
    add_runtimes(checker, json, receipts, env);
    const char *headers = proc_variable(env, "C_INCLUDE_PATH");
    cJSON_AddBoolToObject(json, "build_kit", headers && strstr(headers, BUILD_KIT "-"));
    json_make_printable(json);
    return json;
}
