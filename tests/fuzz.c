/* libFuzzer targets for the parsers that we wrote. FUZZ_TARGET names one; test_fuzz.py runs them.
 */
#include "base/icd.h"
#include "base/path.h"
#include "base/text.h"
#include "binfmt/elf.h"
#include "fetch/find/conda_index.h"
#include "fetch/find/conda_solver.h"
#include "fetch/find/wheel_index.h"
#include "fetch/http/url.h"
#include "guest/level_zero/spirv_finders.h"
#include "like/saved.h"
#include "os/fs.h"
#include "report/difference.h"
#include "report/lock.h"
#include "unpack/unpack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fputs(#condition " fails\n", stderr), abort()))

/* The input in small pieces, so that each parser meets block boundaries. */
struct pieces {
    struct stream stream;
    const uint8_t *data;
    size_t size;
};

static bool next_piece(struct stream *self, const void **data, size_t *size, struct err *e)
{
    struct pieces *pieces = (struct pieces *)self;
    (void)e;
    *data = pieces->data;
    *size = pieces->size < 61 ? pieces->size : 61;
    pieces->data += *size;
    pieces->size -= *size;
    return true;
}

static void fuzz_elf(const uint8_t *data, size_t size)
{
    struct binary real, shim;
    struct buf written = {0};
    if (!elf_read(data, size, &real) || !real.machine)
        return;
    elf_write_shim(&real, "/real.so", &real.needed, real.soname, &written);
    EXPECT(elf_read((const uint8_t *)written.data, written.size, &shim));
    EXPECT(shim.machine == real.machine);
    buf_release(&written);
    struct strings versions = str_split("GLIBC_", "");
    buf_add(&written, data, size);
    const struct elf_isolation isolation = elf_isolation_of(data, size, &versions);
    elf_isolate(&isolation, &written, 0);
    elf_isolate(&isolation, &(struct buf){written.data + size / 2, .size = size / 4}, size / 2);
    buf_release(&written);
}

static void fuzz_pe(const uint8_t *data, size_t size)
{
    struct binary binary;
    if (!pe_read(data, size, &binary))
        return;
    EXPECT(binary.architecture);
    LIST_EACH (const struct requirement, requirement, &binary.requirements)
        EXPECT(strlen(requirement->library) <= size && requirement->name);
}

static void fuzz_icd(const uint8_t *data, size_t size)
{
    for (int whole_file = 0; whole_file < 2; whole_file++) {
        struct icd_text text = icd_parse(data, size, whole_file);
        EXPECT(strlen(text.written) <= size && !strpbrk(text.meant, "\r\n"));
        EXPECT(text.flaw || str_equal(text.written, text.meant));
    }
}

static void fuzz_index(const uint8_t *data, size_t size)
{
    struct wheel_link_list links = {0};
    wheel_index_parse(str_slice((const char *)data, size), &links, &(struct err){0});
    LIST_EACH (const struct wheel_link, link, &links) {
        const char *url = url_follow("https://me:hush@127.0.0.1/simple/tbb/", link->href);
        EXPECT(!link->sha256 || sha256_is_valid(link->sha256));
        EXPECT(!url || !strstr(url, "me:hush") || strstr(link->href, "hush") ||
               strstr(url, "@127.0.0.1"));
        wheel_fits(link->file, "1.0", target_find("linux-x64"));
    }
    struct pieces repodata = {{.read = next_piece}, data, size};
    const struct lookup lookup = {ORIGIN_CONDA, "1.0", .seeds = str_split("a", " "),
                                  .names = str_split("*", " ")};
    struct conda_index index;
    struct json_list chosen = {0};
    conda_index_scan(&repodata.stream, NULL, &index, &(struct err){0});
    index.text = (struct fs_view){data, size};
    conda_solve(&index, &lookup, &chosen, &(struct err){0});
    LIST_EACH (const cJSON, record, &chosen)
        EXPECT(conda_package(record)->file);
}

static const cJSON *stored(const uint8_t *data, size_t size)
{
    cJSON *json = NULL;
    bool ok =
        json_parse_versioned(text_decode((const char *)data, size), 1, &json, &(struct err){0});
    return ok ? json : NULL;
}

/* What is accepted stays in its tree, and is accepted again once it is written out. */
static void check_lock(const cJSON *json)
{
    struct release_list releases = {0}, again = {0};
    struct err e = {0};
    if (!lock_parse(json, &releases, &e))
        return;
    LIST_EACH (const struct release, release, &releases) {
        EXPECT(path_is_confined(release_id(release)) && !strchr(release_id(release), '/'));
        LIST_EACH (const struct derived, derived, &release->derived)
            EXPECT(path_is_confined(derived->to));
        LIST_EACH (const struct package, package, &release->packages) {
            EXPECT(path_is_confined(package->file) && !strchr(package->file, '/'));
            LIST_EACH (const struct member, member, &package->members)
                EXPECT(*member->to != '/' && !strstr(str_format("/%s/", member->to), "/../"));
        }
    }
    const char *text = json_print_for_diffs(lock_to_json(&releases));
    EXPECT(lock_parse(json_parse(text, &e), &again, &e) && again.count == releases.count);
}

static void fuzz_lock(const uint8_t *data, size_t size)
{
    check_lock(stored(data, size));
}

static void fuzz_report(const uint8_t *data, size_t size)
{
    const cJSON *report = stored(data, size);
    if (!report)
        return;
    struct runtime runtime = {.settings = str_split("A", ""),
                              .unsafe_settings = str_split("B", "")};
    struct catalog catalog = {0};
    list_add(&catalog.known, &runtime);
    check_lock(json_get(report, "lock"));
    struct difference_list differences = report_differences(&catalog, report, cJSON_CreateObject());
    LIST_EACH (const struct difference, difference, &differences)
        EXPECT(!strchr(text_inert(text_redact(difference->what)), '\n'));
    report_differences(&catalog, report, report);
}

/* What is accepted is the same profile again once it is written out. */
static void fuzz_profile(const uint8_t *data, size_t size)
{
    const char *text = text_decode((const char *)data, size);
    const struct profile *profile = NULL, *again = NULL;
    struct err e = {0};
    if (!saved_profile(text, "file", size % 2 ? "2" : NULL, &profile, &e)) {
        EXPECT(e.message);
        return;
    }
    EXPECT(saved_profile(json_print(profile_to_json(profile)), "file", NULL, &again, &e));
    EXPECT(str_equal(profile_to_lines(profile), profile_to_lines(again)));
}

/* Two members' offsets, packed sizes, sizes and methods, two bytes each; then the wheel. */
static void fuzz_ranges(const uint8_t *data, size_t size)
{
    enum { HEAD = 16 };
    struct image head = image_of(data, size);
    struct package package = {.file = "a.whl"};
    struct unpacker unpacker = {.folder = getenv("FUZZ_FOLDER")};
    struct err e = {0};
    if (size < HEAD)
        return;
    for (unsigned at = 0; at < HEAD; at += HEAD / 2) {
        struct member *member = MEM_NEW(struct member);
        *member = (struct member){"from",
                                  at ? "second" : "first",
                                  "digest",
                                  .size = image_number(&head, at + 4, 2),
                                  image_number(&head, at, 2),
                                  image_number(&head, at + 2, 2),
                                  data[at + 6] & 1};
        list_add(&package.members, member);
    }
    struct pieces wheel = {{.read = next_piece}, data + HEAD, size - HEAD};
    bool ok = unpack_pinned_wheel(&unpacker, &package, NULL, &wheel.stream, &e);
    EXPECT(ok || e.kind == ERR_INTEGRITY);
    LIST_EACH (const struct member, member, &package.members) {
        const char *path = path_join(unpacker.folder, member->to);
        EXPECT(ok ? fs_kind(path) == FS_FILE && fs_size(path) == member->size
                  : fs_size(path) <= member->size);
        EXPECT(fs_remove_tree(path, &e));
    }
}

/* A module that is accepted comes back from its native binary, and takes the driver's kernels. */
static void fuzz_spirv(const uint8_t *data, size_t size)
{
    static const uint64_t VALUE = 1;
    const struct given_values given = {2, (uint32_t[]){1, 2}, (const void *[]){&VALUE, &VALUE}};
    struct sources first = {0}, again = {0};
    if (!sources_add(&first, data, size, "-g", &given)) {
        size_t length = sources_write_binary(&first, NULL);
        uint8_t *binary = malloc(length);
        EXPECT(sources_write_binary(&first, binary) == length);
        EXPECT(!sources_add_binary(&again, binary, length));
        EXPECT(again.items->spirv.kernel_count == first.items->spirv.kernel_count);
        EXPECT(sources_add_binary(&again, binary, length - 1));
        free(binary);
        free(finders_add(first.items, &length));
        EXPECT(length >= size);
    }
    sources_release(&first);
    sources_release(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(const uint8_t *data, size_t size);
    } TARGETS[] = {{"elf", fuzz_elf},       {"pe", fuzz_pe},           {"icd", fuzz_icd},
                   {"index", fuzz_index},   {"lock", fuzz_lock},       {"report", fuzz_report},
                   {"ranges", fuzz_ranges}, {"profile", fuzz_profile}, {"spirv", fuzz_spirv}};
    size_t chosen = 0;
    while (!str_equal(TARGETS[chosen].name, getenv("FUZZ_TARGET")))
        EXPECT(++chosen < COUNT(TARGETS));
    json_init();
    TARGETS[chosen].run(data, size);
    mem_release_pool();
    return 0;
}
