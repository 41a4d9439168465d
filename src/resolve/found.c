#include "resolve/found.h"

#include "base/path.h"
#include "binfmt/elf.h"
#include "host/libraries.h"
#include "host/linker.h"
#include "host/search.h"
#include "os/library.h"
#include "os/sha256.h"
#include "os/sys.h"

#define SHIM_PATH "front/libdriver.so"
enum { MOST_ROUNDS = 8 };

/* The libraries below `prefix` that `library` needs, and that the dynamic linker would not find
 * with no library path set. */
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

static void add_file(struct tree *tree, const char *path, struct buf *content)
{
    struct sha256 *hash = sha256_begin();
    size_t size = content->size;
    sha256_add(hash, content->data, size);
    list_add(&tree->receipt.files,
             MEM_COPY((&(struct tree_file){path, sha256_end(hash), .size = size})));
    list_add(&tree->made,
             MEM_COPY((&(struct made_file){path, mem_copy(content->data, size), size})));
    buf_release(content);
}

static bool add_shim(struct tree *tree, const char *path, const char *library,
                     const struct strings *missed, struct err *e)
{
    struct binary real;
    struct buf shim = {0};
    if (!library_read(library, &real))
        return err_set(e, ERR_CHECK, "%s is not a library", library);
    elf_write_shim(&real, library, missed, !str_equal(path, SHIM_PATH), &shim);
    add_file(tree, path, &shim);
    return true;
}

static bool add_loader(struct tree *tree, const char *prefix, struct err *e)
{
    const char *name = sys_target()->loader, *path = path_join(LOADER_FOLDER, name);
    struct strings loaders =
        prefix ? host_search(prefix, target_fold(sys_target(), name)) : (struct strings){0};
    if (!loaders.count)
        return true;
    const char *loader = host_newest_copy(&loaders);
    if (sys_target()->library_format != LIBRARY_PE) {
        struct strings missed = missed_libraries(loader, prefix);
        return add_shim(tree, path, loader, &missed, e);
    }
    struct buf copy = {0};
    bool ok = fs_read(loader, &copy, e);
    if (ok)
        add_file(tree, path, &copy);
    buf_release(&copy);
    return ok;
}

bool resolve_found(const struct found_runtime *found, const char *root, struct tree *out,
                   struct err *e)
{
    const char *library = found->library;
    const char *version = str_format("%s%sfound.%.8s", found->version ? found->version : "",
                                     found->version ? "." : "", sha256_of_text(library));
    struct release release = {found->runtime->name, version,
                              sys_target()->name,   ORIGIN_FOUND,
                              .library = SHIM_PATH, .found = library};
    *out = (struct tree){
        found->runtime, TREE_FOUND,
        .receipt = {release, root, .tree = receipt_usual_tree(root, release_id(&release))}};
    struct strings missed = missed_libraries(library, found->prefix);
    bool by_folder = sys_target()->library_search == SEARCH_LOAD_LIBRARY;
    LIST_EACH (const char, path, &missed)
        if (by_folder)
            str_list_once(&out->receipt.release.search_folders, path_parent(path));
    if (by_folder || !missed.count)
        out->real_library = fs_resolve(library);
    else if (!add_shim(out, SHIM_PATH, library, &missed, e))
        return false;
    return add_loader(out, found->prefix, e);
}
