#include "apply/python.h"

#include "base/path.h"
#include "os/fs.h"
#include "replay/venv.h"

static bool install_wheels(struct venv *venv, const struct strings *requirements, struct err *e)
{
    struct strings words = str_split("--no-deps --only-binary=:all:", " ");
    list_extend(&words, requirements);
    return !requirements->count || venv_install(venv, &words, e);
}

static bool fill(struct venv *venv, struct python_goal *goal, struct err *e)
{
    const char *python = NULL;
    if (!venv_find_python(venv, goal->version, &python, e) || !venv_create(venv, python, e))
        return false;
    if (install_wheels(venv, &goal->requirements, e))
        return true;
    LIST_EACH (const char, requirement, &goal->requirements) {
        struct strings one = str_split(requirement, "");
        if (!install_wheels(venv, &one, e))
            list_add(&goal->missing, requirement);
    }
    return true;
}

bool python_build(struct python_goal *goal, struct events *events, struct err *e)
{
    const char *mark = path_join(goal->folder, "complete");
    if (fs_kind(mark) == FS_FILE)
        return true;
    struct venv venv = {goal->folder, goal->store, .offline = goal->offline};
    say_step(events, "Building a Python %s environment with %s", goal->version,
             str_join(&goal->requirements, " "));
    bool ok = fill(&venv, goal, e) &&
              (goal->missing.count || writer_write_text((struct writer){0}, mark, "", e));
    buf_release(&venv.log);
    return ok;
}
