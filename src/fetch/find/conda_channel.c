#include "fetch/find/conda_channel.h"

#include "base/path.h"
#include "fetch/find/conda_solver.h"
#include "fetch/find/zstd_stream.h"
#include "os/sha256.h"

/* Leaves `source->conda_index` NULL if the source has no list. */
static bool save_list(struct source *source, const char *path, const char **scratch, struct err *e)
{
    struct stream *packed = NULL, *list = NULL;
    /* The .zst file is a fifth of the size, but not every mirror has it. */
    if (!source_open(source, str_format("%s.zst", path), &packed, e) ||
        (!packed && !source_open(source, path, &list, e)))
        return false;
    if (packed)
        list = zstd_stream_open(packed);
    if (!list)
        return true;
    struct conda_index *index = MEM_NEW(struct conda_index);
    struct fs_output copy = {0};
    bool ok = (*scratch || fs_make_scratch(scratch, e)) &&
              fs_create(fs_fresh_sibling(path_join(*scratch, sha256_of_text(source->location))),
                        false, &copy, e) &&
              fs_finish(&copy, conda_index_scan(list, &copy, index, e), e);
    list->close(list);
    source->conda_index = ok ? index : NULL;
    source->conda_index_file = copy.path;
    return ok || err_wrap(e, "cannot use %s", source_describe(source, path));
}

bool conda_channel_resolve(struct source *source, const char **scratch, const struct lookup *lookup,
                           struct package_list *packages, struct err *unsolved, struct err *e)
{
    const char *path = path_join(lookup->target->conda_subdir, "repodata.json");
    if (!source->conda_index && !save_list(source, path, scratch, e))
        return false;
    struct conda_index *index = source->conda_index;
    struct json_list chosen = {0};
    struct err failure = {0};
    if (!index || !fs_map(source->conda_index_file, &index->text))
        return true;
    conda_solve(index, lookup, &chosen, &failure);
    fs_unmap(&index->text);
    if (failure.kind == ERR_INTEGRITY) {
        *e = failure;
        return err_wrap(e, "cannot use %s", source_describe(source, path));
    }
    if (failure.kind) {
        *unsolved = failure;
        err_wrap(unsolved, "%s %s is in %s, but could not be solved",
                 str_join(&lookup->seeds, " and "), lookup->version, source->location);
        err_fix(unsolved, "choose another version; or leave out --from, so that micromamba or "
                          "conda solves it: unlike ours, their solvers backtrack");
    }
    LIST_EACH (const cJSON, record, &chosen)
        list_add(packages, conda_package(record));
    return true;
}
