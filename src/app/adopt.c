#include "app/adopt.h"

#include "base/elf.h"
#include "base/path.h"
#include "host/libraries.h"
#include "host/linker.h"
#include "host/search.h"
#include "os/library.h"
#include "os/sha256.h"
#include "os/sys.h"

#define SHIM_PATH "front/libdriver.so"
enum { MOST_ROUNDS = 8 };

/* The libraries below `prefix` that a program must load first, if it has no library path. */
static struct strings missed_libraries(const char *library, const char *prefix)
{
    struct strings found = {0};
    for (size_t round = 0, before = SIZE_MAX;
         prefix && found.count != before && round < MOST_ROUNDS; round++) {
        struct process process = {.home = path_parent(library)};
        list_add(&process.env, sys_target()->library_variable);
        struct strings missed = {0};
        before = found.count;
        LIST_EACH (const char, path, &found)
            linker_open(&process, path, NULL);
        const struct module *module = linker_open(&process, library, NULL);
        LIST_EACH (const struct link_fault, fault, &process.faults)
            if (fault->kind == LINK_MISSING && !linker_loaded(&process, fault->name))
                list_add(&missed, fault->name);
        LIST_EACH (const char, name, module ? &module->binary.delayed : &(struct strings){0})
            if (!linker_open(&process, name, module))
                list_add(&missed, name);
        LIST_EACH (const char, name, &missed) {
            struct strings copies = host_search(prefix, target_fold(sys_target(), name));
            if (copies.count)
                str_list_once(&found, host_newest_copy(&copies));
        }
    }
    return found;
}

static bool add_file(struct receipt *receipt, const char *stage, const char *path,
                     struct buf *content, struct err *e)
{
    struct tree_file *file = MEM_NEW(struct tree_file);
    *file = (struct tree_file){path, .size = content->size};
    list_add(&receipt->files, file);
    path = path_join(stage, path);
    bool ok = writer_write((struct writer){0}, path, content->data, content->size, e) &&
              sha256_of_file(path, &file->sha256, e);
    buf_release(content);
    return ok;
}

static bool add_shim(struct receipt *receipt, const char *stage, const char *path,
                     const char *library, const struct strings *missed, struct err *e)
{
    struct binary real;
    struct buf shim = {0};
    if (!library_read(library, &real))
        return err_set(e, ERR_CHECK, "%s is not a library", library);
    elf_write_shim(&real, library, missed, !str_equal(path, SHIM_PATH), &shim);
    return add_file(receipt, stage, path, &shim, e);
}

static bool add_loader(struct receipt *receipt, const char *stage, const char *prefix,
                       struct err *e)
{
    const char *name = sys_target()->loader, *path = path_join(LOADER_FOLDER, name);
    struct strings loaders =
        prefix ? host_search(prefix, target_fold(sys_target(), name)) : (struct strings){0};
    if (!loaders.count)
        return true;
    const char *loader = host_newest_copy(&loaders);
    struct buf copy = {0};
    if (sys_target()->library_format == LIBRARY_PE)
        return fs_read(loader, &copy, e) && add_file(receipt, stage, path, &copy, e);
    struct strings missed = missed_libraries(loader, prefix);
    return add_shim(receipt, stage, path, loader, &missed, e);
}

bool adopt_driver(const struct app *app, const struct store *store,
                  const struct found_runtime *found, struct acquired *out, struct err *e)
{
    const struct runtime *runtime = found->runtime;
    const char *library = found->library, *prefix = found->prefix;
    *out = (struct acquired){.runtime = runtime};
    struct receipt *receipt = &out->receipt;
    struct release *release = &receipt->release;
    *release = (struct release){runtime->name,
                                str_format("%s%sfound.%.8s", found->version ? found->version : "",
                                           found->version ? "." : "", sha256_of_text(library)),
                                sys_target()->name,
                                ORIGIN_FOUND,
                                .library = SHIM_PATH,
                                .found = library};
    receipt->root = store->root;
    receipt->tree = receipt_usual_tree(store->root, release_id(release));
    struct strings missed = missed_libraries(library, prefix);
    LIST_EACH (const char, path, &missed)
        if (sys_target()->library_search == SEARCH_LOAD_LIBRARY)
            str_list_once(&release->search_folders, path_parent(path));
    const char *stage = NULL;
    if (app->options->dry_run)
        return true;
    if (!store_stage(store, receipt, &stage, e))
        return false;
    if ((!missed.count || sys_target()->library_search == SEARCH_LOAD_LIBRARY ||
         add_shim(receipt, stage, SHIM_PATH, library, &missed, e)) &&
        add_loader(receipt, stage, prefix, e) && store_publish(store, receipt, stage, e))
        return true;
    store_sweep(store, &(struct err){0});
    return false;
}
