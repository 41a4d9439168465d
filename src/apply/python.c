#include "apply/python.h"

#include "base/path.h"
#include "os/writer.h"
#include "replay/interpreter.h"
#include "replay/venv.h"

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
        !interpreter_find(&spec, goal->store, goal->offline, &python, e) ||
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

bool python_build(struct python_goal *goal, struct events *events, struct err *e)
{
    /* An earlier command may have installed something in it, or edited a file. */
    const char *mark = str_format("%s.complete", goal->folder), *before = fs_read_text(mark);
    const struct venv venv = {goal->folder, goal->offline, .env = goal->env};
    if (before && !goal->with.count && str_equal(before, venv_fingerprint(&venv)))
        return true;
    struct strings all = str_union(&goal->requirements, &goal->with);
    say_step(events, "Building a Python %s environment with %s", goal->version,
             str_join(&all, " "));
    return fill(&venv, goal, e) &&
           (goal->missing.count || goal->with.count ||
            writer_write_text((struct writer){0}, mark, venv_fingerprint(&venv), e));
}
