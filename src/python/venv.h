/* Making an isolated Python environment, with uv if the machine has it. */
#ifndef PYTHON_VENV_H
#define PYTHON_VENV_H

#include "host/python.h"
#include "os/log_file.h"

struct venv {
    const char *folder;
    bool offline;
    struct strings env;   /* changes for its installers, such as the build kit's variables */
    struct log_file *log; /* gets what they print; or NULL */
};

/* The new environment has its own pip, and has passed venv_has_python. */
bool venv_create(const struct venv *venv, const struct python *python, struct err *e);
/* `words` are what `pip install` takes. A local project is built afresh, outside its own folder. */
bool venv_install(const struct venv *venv, const struct strings *words, struct err *e);

/* Runs the environment's own interpreter, and describes it in `out`. */
bool venv_ask(const struct venv *venv, struct python *out, struct err *e);
/* Fails unless the environment's interpreter is the same version and kind of Python as `python`. */
bool venv_has_python(const struct venv *venv, const struct python *python, struct err *e);

const char *venv_python(const struct venv *venv);
/* Adds to `env` the variables that activate the environment, and that keep installers inside it. */
void venv_activate(const struct venv *venv, struct strings *env);

/* A digest that changes whenever a file of the environment does, except in __pycache__. */
const char *venv_fingerprint(const struct venv *venv);

#endif
