#include "host/oneapi.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/library.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

/* oneAPI 2025 has libsycl.so.8. */
enum { OLDEST_SYCL = 8, NEWEST_SYCL = 20 };

static const char *find(const char *name, const struct strings *prefixes)
{
    static const char *const BELOW[] = {"", "compiler/latest"};
    LIST_EACH (const char, prefix, prefixes) {
        for (size_t i = 0; i < COUNT(BELOW); i++) {
            const char *top = *BELOW[i] ? path_join(prefix, BELOW[i]) : prefix;
            const char *paths[] = {path_join(host_library_folder(top), name),
                                   path_join(path_join(top, "bin"), name)};
            for (size_t k = 0; k < COUNT(paths); k++)
                if (library_is_native(paths[k]))
                    return paths[k];
        }
    }
    return host_find_library(name);
}

const char *oneapi_sycl_library(const struct strings *prefixes)
{
    for (int version = NEWEST_SYCL; version >= OLDEST_SYCL; version--) {
        const char *found =
            find(str_replace(sys_target()->sycl_library, "*", str_format("%d", version)), prefixes);
        if (found)
            return found;
    }
    return NULL;
}

struct strings oneapi_adapters(const char *sycl_library)
{
    const char *folder = path_parent(sycl_library);
    struct strings adapters = {0}, names = fs_list(folder);
    LIST_EACH (const char, name, &names)
        if (str_glob("libur_adapter_*.so.0", name) ||
            (str_glob("ur_adapter_*.dll", name) && !str_ends(name, "d.dll")))
            list_add(&adapters, path_join(folder, name));
    return adapters;
}

struct compiler oneapi_compiler(const struct strings *env)
{
    struct strings folders = str_split(proc_variable(env, "PATH"), sys_target()->list_separator);
    LIST_EACH (const char, folder, &folders) {
        const char *cxx = path_join(folder, "icpx");
        if (*folder != '/' || fs_kind_followed(cxx) != FS_FILE)
            continue;
        const char *prefix = path_parent(path_parent(fs_resolve(cxx)));
        return (struct compiler){prefix, path_join(folder, "icx"), cxx,
                                 fs_kind_followed(path_join(prefix, "lib/libomptarget.so")) ==
                                     FS_FILE};
    }
    return (struct compiler){0};
}

struct level_zero oneapi_level_zero(const char *chosen, const struct strings *prefixes)
{
    struct level_zero facts = {sys_target()->level_zero_loader, .rule = "default"};
    struct binary adapter = {0};
    facts.adapter = find(sys_target()->level_zero_adapter, prefixes);
    /* Newer adapters link the loader statically, and import none. */
    if (facts.adapter && library_read(facts.adapter, &adapter))
        list_extend(&adapter.needed, &adapter.delayed);
    LIST_EACH (const char, name, &adapter.needed) {
        if (strstr(name, "ze_loader") && path_is_plain_name(name)) {
            facts.name = name;
            facts.rule = "adapter";
        }
    }
    if (chosen) {
        facts.name = chosen;
        facts.rule = "option";
    }
    facts.loader = strpbrk(facts.name, "/\\")
                       ? (library_is_native(facts.name) ? fs_resolve(facts.name) : NULL)
                       : find(facts.name, prefixes);
    if (!facts.loader)
        facts.loader = find(sys_target()->level_zero_loader, prefixes);
    return facts;
}
