/* The wrapper library. An .icd file names it in place of a driver that has absolute paths compiled
 * in. It runs inside the user's program, where it loads the driver, redirects those paths into the
 * runtime's tree, and hands the driver's own platforms to the ICD loader.
 *
 * It works by replacing entries in that one driver's import table. So the driver's file stays as
 * published, and no other library in the process is affected, not even one that the driver uses
 * too. If the driver has no default device, two entries of its dispatch table are also replaced. */
#include "guest/wrapper/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The pointer is volatile, since the settings are patched in after compilation. */
static struct wrapper_settings stored = {.mark = WRAPPER_MARK};
static const struct wrapper_settings *volatile settings = &stored;

/* Opens the tree's copy of a file that is only read. If the tree has none, opens the path as
 * given. */
static int redirected_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);

    char inside[WRAPPER_PATH_ROOM];
    int before = errno, fd = -1;
    if (*path == '/' && !(flags & (O_ACCMODE | O_CREAT | O_TRUNC | O_DIRECTORY)) &&
        (size_t)snprintf(inside, sizeof inside, "%s%s", settings->files, path) < sizeof inside)
        fd = open(inside, flags, 0);
    errno = before;
    return fd >= 0 ? fd : open(path, flags, mode);
}

/* A driver that compiles with Clang as a library hands it the command line through
 *   bool clang::CompilerInvocation::CreateFromArgs(CompilerInvocation &, ArrayRef<const char *>,
 *                                                  DiagnosticsEngine &, const char *)
 * The name encodes the parameters, so a Clang that changed them would not be matched. */
static const char CLANG_PARSE[] = "_ZN5clang18CompilerInvocation14CreateFromArgsERS0_N4llvm8"
                                  "ArrayRefIPKcEERNS_17DiagnosticsEngineES5_";

struct arguments {
    const char **items;
    size_t count;
};

typedef bool clang_parser(void *invocation, struct arguments arguments, void *diagnostics,
                          const char *program);
static clang_parser *clang_parse;

/* Clang opens headers through LLVM, which other libraries may share, so we cannot redirect that.
 * Instead we add our folder with -I. It comes after the user's folders, and before the driver's. */
static bool redirected_clang_parse(void *invocation, struct arguments given, void *diagnostics,
                                   const char *program)
{
    struct arguments all = {calloc(given.count + 2, sizeof *all.items), given.count};
    if (!all.items)
        return false;
    memcpy(all.items, given.items, given.count * sizeof *all.items);
    all.items[all.count++] = "-I";
    all.items[all.count++] = settings->headers;
    bool ok = clang_parse(invocation, all, diagnostics, program);
    free(all.items);
    return ok;
}

/* 0 if the import stays as it is. */
static uintptr_t replacement_for(const char *name, uintptr_t original)
{
    if (strcmp(name, "open") == 0 || strcmp(name, "open64") == 0)
        return (uintptr_t)redirected_open;
    if (strcmp(name, CLANG_PARSE) != 0 || !*settings->headers)
        return 0;
    clang_parse = (clang_parser *)original;
    return (uintptr_t)redirected_clang_parse;
}

struct module {
    const struct link_map *map;
    uintptr_t sealed, sealed_end; /* the pages that the linker made read-only after relocation */
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(getauxval(AT_PAGESZ) - 1);
}

static int find_sealed_pages(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    struct module *module = context;
    for (int i = 0; loaded->dlpi_addr == module->map->l_addr && i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_GNU_RELRO) {
            module->sealed = page_of(loaded->dlpi_addr + segment->p_vaddr);
            module->sealed_end = page_of(loaded->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    return 0;
}

static uintptr_t tag_value(const struct module *module, int tag)
{
    for (const ElfW(Dyn) *entry = module->map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The dynamic linker has added the load address already, unless the dynamic section is
 * read-only. */
static const void *tag_address(const struct module *module, int tag)
{
    uintptr_t value = tag_value(module, tag), base = module->map->l_addr;
    return (const void *)(value < base ? base + value : value);
}

static bool write_slot(const struct module *module, uintptr_t *slot, uintptr_t value)
{
    uintptr_t page = page_of((uintptr_t)slot);
    bool sealed = page >= module->sealed && page < module->sealed_end;
    if (sealed && mprotect((void *)page, 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    *slot = value;
    return !sealed || mprotect((void *)page, 1, PROT_READ) == 0;
}

/* Every kind of relocation that can name a function just stores its address, so the kind is
 * ignored. */
static bool replace_imports(const struct module *module, int table_tag, int size_tag)
{
    const ElfW(Rela) *table = tag_address(module, table_tag);
    const ElfW(Sym) *symbols = tag_address(module, DT_SYMTAB);
    const char *names = tag_address(module, DT_STRTAB);
    for (size_t i = 0, count = tag_value(module, size_tag) / sizeof *table; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if (!symbol->st_name || symbol->st_shndx != SHN_UNDEF)
            continue;
        uintptr_t *slot = (uintptr_t *)(module->map->l_addr + table[i].r_offset);
        uintptr_t replacement = replacement_for(names + symbol->st_name, *slot);
        if (replacement && !write_slot(module, slot, replacement))
            return false;
    }
    return true;
}

/* Bind symbols now, though loaders ask for lazy binding. Another driver may make its own Clang
 * global when it starts its devices, and calls that were bound later would go to the wrong version.
 * Binding now also reveals at once if a shim has picked a library that lacks a function. */
static void *open_driver(void)
{
    bool ok = true;
    for (int i = 0; i < WRAPPER_SHIMS && *settings->shims[i]; i++)
        if ((ok = dlopen(settings->shims[i], RTLD_NOW | RTLD_LOCAL)))
            break;
    return ok ? dlopen(settings->driver, RTLD_NOW | RTLD_LOCAL) : NULL;
}

static void *driver; /* NULL if it cannot be used */
static struct module driver_module;

/* This runs once in a process, since neither this library nor the driver is ever unloaded. */
__attribute__((constructor)) static void load_driver(void)
{
    void *handle = open_driver();
    struct module module = {0};
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &module.map) != 0) {
        fprintf(stderr, "ocl-setup: cannot load %s: %s\n", settings->driver, dlerror());
        return;
    }
    dl_iterate_phdr(find_sealed_pages, &module);
    driver_module = module;
    if (replace_imports(&module, DT_RELA, DT_RELASZ) &&
        replace_imports(&module, DT_JMPREL, DT_PLTRELSZ))
        driver = handle;
    else
        fprintf(stderr, "ocl-setup: cannot redirect %s: %s\n", settings->driver, strerror(errno));
}

/* OpenCL says that a platform with any device has a default one. Mesa 22.3 offers only a GPU as the
 * default, so we supply one. */
enum { DEVICE_TYPE_DEFAULT = 1, DEVICE_NOT_FOUND = -1 };
static const uint64_t DEVICE_TYPE_ALL = 0xFFFFFFFF;

/* The start of a dispatch table. */
struct dispatch {
    void *get_platform_ids, *get_platform_info;
    int32_t (*get_device_ids)(void *platform, uint64_t type, uint32_t room, void **devices,
                              uint32_t *count);
    void *get_device_info;
    void *(*create_context)(const intptr_t *properties, uint32_t count, void *const *devices,
                            void *notify, void *data, int32_t *error);
    void *(*create_context_from_type)(const intptr_t *properties, uint64_t type, void *notify,
                                      void *data, int32_t *error);
};
static struct dispatch original;
static void *default_platform, *default_device;

/* The driver validates the arguments. We override only its "not found". */
static int32_t get_device_ids(void *platform, uint64_t type, uint32_t room, void **devices,
                              uint32_t *count)
{
    int32_t error = original.get_device_ids(platform, type, room, devices, count);
    if (error != DEVICE_NOT_FOUND || !(type & DEVICE_TYPE_DEFAULT) ||
        (platform && platform != default_platform))
        return error;
    if (devices && room)
        *devices = default_device;
    if (count)
        *count = 1;
    return 0;
}

static void *create_context_from_type(const intptr_t *properties, uint64_t type, void *notify,
                                      void *data, int32_t *error)
{
    if ((type & DEVICE_TYPE_DEFAULT) && original.get_device_ids(default_platform, type, 0, NULL,
                                                                &(uint32_t){0}) == DEVICE_NOT_FOUND)
        return original.create_context(properties, 1, &default_device, notify, data, error);
    return original.create_context_from_type(properties, type, notify, data, error);
}

/* Only the first call does anything, since another library may have changed the table
 * afterwards. */
static void supply_default_device(void *platform)
{
    static bool done;
    if (__atomic_test_and_set(&done, __ATOMIC_ACQ_REL))
        return;
    default_platform = platform;
    struct dispatch *table = *(struct dispatch **)platform;
    original = *table;
    if (original.get_device_ids(platform, DEVICE_TYPE_DEFAULT, 0, NULL, &(uint32_t){0}) !=
            DEVICE_NOT_FOUND ||
        original.get_device_ids(platform, DEVICE_TYPE_ALL, 1, &default_device, NULL) != 0)
        return;
    write_slot(&driver_module, (uintptr_t *)&table->get_device_ids, (uintptr_t)get_device_ids);
    write_slot(&driver_module, (uintptr_t *)&table->create_context_from_type,
               (uintptr_t)create_context_from_type);
}

/* What ICD loaders look up in a driver. All other calls go through its platforms' own tables. */
typedef void *address_getter(const char *name);
typedef int32_t platforms_getter(uint32_t room, void **platforms, uint32_t *count);
typedef int32_t info_getter(void *platform, uint32_t name, size_t room, void *value, size_t *size);

address_getter clGetExtensionFunctionAddress;
platforms_getter clIcdGetPlatformIDsKHR;
info_getter clGetPlatformInfo;

enum { INVALID_PLATFORM = -32, PLATFORM_NOT_FOUND = -1001 };

static void *find_function(const char *name)
{
    void *function = driver ? dlsym(driver, name) : NULL;
    address_getter *get =
        driver ? (address_getter *)dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    return function || !get ? function : get(name);
}

/* This is static, since a reference to the exported name could bind to another driver's
 * function. */
static int32_t get_platforms(uint32_t room, void **platforms, uint32_t *count)
{
    platforms_getter *get = (platforms_getter *)find_function("clIcdGetPlatformIDsKHR");
    if (!get && count)
        *count = 0;
    int32_t error = get ? get(room, platforms, count) : PLATFORM_NOT_FOUND;
    if (!error && platforms && room)
        supply_default_device(*platforms);
    return error;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    address_getter *get = (address_getter *)find_function(__func__);
    if (get && strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return get ? get(name) : NULL;
}

int32_t clIcdGetPlatformIDsKHR(uint32_t room, void **platforms, uint32_t *count)
{
    return get_platforms(room, platforms, count);
}

int32_t clGetPlatformInfo(void *platform, uint32_t name, size_t room, void *value, size_t *size)
{
    info_getter *get = (info_getter *)find_function(__func__);
    return get ? get(platform, name, room, value, size) : INVALID_PLATFORM;
}
