/* Making an isolated Python environment, with uv if the machine has it. */
#ifndef REPLAY_VENV_H
#define REPLAY_VENV_H

#include "base/err.h"

struct venv {
    const char *folder;
    const char *store; /* where conda may put an interpreter that the machine lacks; or NULL */
    bool offline;
    struct buf log;
};

/* `wanted` is a version such as "3.12", or a path. It looks on PATH, in the runner's tool cache,
 * and then asks uv and conda. Not safe to call for one version from two threads. */
bool venv_find_python(struct venv *venv, const char *wanted, const char **python, struct err *e);

bool venv_create(struct venv *venv, const char *python, struct err *e);
/* `words` are requirements, and options that both pip and uv take. */
bool venv_install(struct venv *venv, const struct strings *words, struct err *e);

const char *venv_python(const struct venv *venv);
/* The changes to the environment that activate it. */
void venv_activate(const struct venv *venv, struct strings *env);

#endif
