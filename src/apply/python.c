#include "apply/python.h"

#include "base/path.h"
#include "os/writer.h"
#include "python/interpreter.h"
#include "python/venv.h"

bool python_get(const struct interpreter_goal *goal, struct err *e)
{
    struct python_spec spec;
    return python_spec_parse(goal->version, &spec, e) &&
           interpreter_get(&spec, goal->store, false, goal->python, e);
}

static bool install_wheels(const struct venv *venv, const struct strings *requirements,
                           struct err *e)
{
    struct strings words = str_split("--no-deps --only-binary=:all:", " ");
    list_extend(&words, requirements);
    return !requirements->count || venv_install(venv, &words, e);
}

static bool fill(const struct venv *venv, struct python_goal *goal, struct err *e)
{
    struct python_spec spec;
    struct python python;
    if (!python_spec_parse(goal->version, &spec, e) ||
        !interpreter_get(&spec, goal->store, goal->offline, &python, e) ||
        !venv_create(venv, &python, e))
        return false;
    bool complete = install_wheels(venv, &goal->requirements, e);
    LIST_EACH (const char, requirement, &goal->requirements) {
        struct strings one = str_split(requirement, "");
        if (!complete && !install_wheels(venv, &one, e))
            list_add(&goal->missing, requirement);
    }
    return !goal->with.count || venv_install(venv, &goal->with, e);
}

/* A venv's interpreter is a link to one outside it, which may have been replaced or removed
 * since. */
static bool still_has_its_python(const struct venv *venv, const struct python_goal *goal)
{
    struct python_spec spec;
    struct python python;
    struct err e = {0};
    return python_spec_parse(goal->version, &spec, &e) && venv_ask(venv, &python, &e) &&
           interpreter_fits(&spec, &python);
}

bool python_build(struct python_goal *goal, struct events *events, struct err *e)
{
    /* Compare fingerprints, since an earlier command may have installed a package in the venv, or
     * edited a file. */
    const char *mark = str_format("%s.complete", goal->folder), *before = fs_read_text(mark);
    const struct venv venv = {goal->folder, goal->offline, .env = goal->env};
    if (before && !goal->with.count && str_equal(before, venv_fingerprint(&venv)) &&
        still_has_its_python(&venv, goal))
        return true;
    struct strings all = str_union(&goal->requirements, &goal->with);
    say_step(events, "Building a Python %s environment with %s", goal->version,
             str_join(&all, " "));
    return fill(&venv, goal, e) &&
           (goal->missing.count || goal->with.count ||
            writer_write_text((struct writer){0}, mark, venv_fingerprint(&venv), e));
}
