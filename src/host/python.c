#include "host/python.h"

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <string.h>

#define MARK "ocl-setup:"

static const char SCRIPT[] =
    "import importlib.util, json, os, site, sys, sysconfig\n"
    "def folder(name):\n"
    "    spec = importlib.util.find_spec(name)\n"
    "    return os.path.dirname(spec.origin) if spec and spec.origin else None\n"
    "sys.path[:] = [entry for entry in sys.path if entry]\n"
    "own = sysconfig.get_paths()\n"
    "user = [site.getuserbase()] if site.ENABLE_USER_SITE else []\n"
    "shared = [sys.base_prefix] if any(entry.startswith(sys.base_prefix) and\n"
    "    entry.endswith('-packages') for entry in sys.path) else []\n"
    "writable = os.access(own['purelib'], os.W_OK)\n"
    "print('" MARK "' + json.dumps({\n"
    "    'program': os.path.realpath(getattr(sys, '_base_executable', sys.executable)),\n"
    "    'version': '%d.%d.%d' % sys.version_info[:3],\n"
    "    'implementation': sys.implementation.name,\n"
    "    'free_threaded': bool(sysconfig.get_config_var('Py_GIL_DISABLED')),\n"
    "    'wheels': [sysconfig.get_config_var('WHEEL_PKG_DIR') or '',\n"
    "               os.path.join(own['stdlib'], 'ensurepip', '_bundled')],\n"
    "    'site': site.getusersitepackages() if user and not writable else own['purelib'],\n"
    "    'prefixes': [own['data'], sys.prefix] + user + shared,\n"
    "    'pyopencl': folder('pyopencl'), 'dpctl': folder('dpctl'),\n"
    "    'env': {name: value for name, value in os.environ.items() if name == 'PATH' or\n"
    "            name.startswith(('OCL_ICD_', 'OPENCL_', 'ONEAPI_', 'ZE', *sys.argv[1:]))}}))\n";

static const char INVENTORY[] =
    "import json, os, re, sys\n"
    "sys.path[:] = [entry for entry in sys.path if entry]\n"
    "from importlib import metadata\n"
    "found = {re.sub('[-_.]+', '-', each.metadata['Name'] or '').lower(): each\n"
    "         for each in reversed(list(metadata.distributions()))}\n"
    "print('" MARK "' + json.dumps({\n"
    "    'version': '%d.%d.%d' % sys.version_info[:3], 'prefix': sys.prefix,\n"
    "    'isolated': sys.prefix != sys.base_prefix or sys.prefix == "
    "os.environ.get('CONDA_PREFIX'),\n"
    "    'packages': {name: found[name].version for name in sorted(found) if name},\n"
    "    'local': [name for name in sorted(found) if found[name].read_text('direct_url.json') and\n"
    "              (found[name].read_text('INSTALLER') or '').strip() != 'conda']}))\n";

static const char LIBRARIES[] =
    "import sys\n"
    "sys.path[:] = [entry for entry in sys.path if entry] + ['']\n"
    "import importlib, json\n"
    "def mapped():\n"
    "    with open('/proc/self/maps', errors='surrogateescape') as maps:\n"
    "        return [line.split(None, 5)[-1].strip() for line in maps if ' r-xp ' in line]\n"
    "before = set(mapped())\n"
    "for name in sys.argv[1:]:\n"
    "    importlib.import_module(name)\n"
    "print('" MARK "' + json.dumps([p for p in reversed(mapped()) if p not in before]))\n";

static cJSON *ask(struct proc *proc, const char *program, const char *script,
                  const struct strings *arguments, struct err *e)
{
    proc->split = true;
    proc_args(proc, program, "-B", "-c", script, NULL);
    list_extend(&proc->argv, arguments);
    const char *answer = proc_run(proc, e) ? strstr(proc->output, MARK) : NULL;
    return answer ? cJSON_Parse(answer + strlen(MARK)) : NULL;
}

cJSON *python_inventory(const char *command, const struct strings *env, double timeout)
{
    const char *program = host_find_program(command);
    return program ? ask(&(struct proc){.env = *env, .timeout = timeout}, program, INVENTORY,
                         &(struct strings){0}, &(struct err){0})
                   : NULL;
}

struct strings python_libraries(const struct python *python, const struct strings *modules,
                                const struct strings *env, double timeout)
{
    struct proc proc = {.env = *env, .timeout = timeout};
    return json_texts(
        modules->count ? ask(&proc, python->command, LIBRARIES, modules, &(struct err){0}) : NULL);
}

const char *python_on_path(void)
{
    return proc_find("python") ? proc_find("python") : proc_find("python3");
}

const char *host_find_program(const char *word)
{
    if (!strpbrk(word, "/\\") && proc_find(word))
        return proc_find(word);
    /* Only the folder is resolved: a venv's interpreter must keep its own name. */
    const char *path = sys_target()->drive_letters
                           ? fs_resolve(word)
                           : path_join(fs_resolve(path_parent(word)), path_name(word));
    if (fs_kind_followed(path) != FS_FILE)
        path = str_format("%s%s", path, sys_target()->program_suffix);
    return fs_kind_followed(path) == FS_FILE ? path : NULL;
}

static const char *resolved(const cJSON *json, const char *key)
{
    return json_text(json, key) ? fs_resolve(json_text(json, key)) : NULL;
}

static struct strings variable_prefixes(const struct catalog *catalog)
{
    struct strings prefixes = {0};
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (runtime->variable_prefix)
            list_add(&prefixes, runtime->variable_prefix);
    return prefixes;
}

bool python_ask(const struct catalog *catalog, const char *command, const struct strings *env,
                double timeout, struct python *out, struct err *e)
{
    *out = (struct python){.command = host_find_program(command)};
    if (!out->command) {
        err_set(e, ERR_USAGE, "there is no Python interpreter '%s'", command);
        return err_fix(e, "give --python a path such as .venv/bin/python, or a name on PATH");
    }
    struct proc proc = {.env = *env, .timeout = timeout};
    struct strings watched = catalog ? variable_prefixes(catalog) : (struct strings){0};
    const cJSON *json = ask(&proc, out->command, SCRIPT, &watched, e);
    out->program = resolved(json, "program");
    out->version = json_text(json, "version");
    out->site = resolved(json, "site");
    if (!out->program || !out->version || !out->site)
        return err_set(e, ERR_USAGE, "%s does not answer as Python 3 does: %s", command,
                       proc.log ? text_last_lines(proc.log, 3) : e->message);
    out->implementation = json_text(json, "implementation");
    out->free_threaded = json_flag(json, "free_threaded");
    out->wheel_folders = json_texts(json_get(json, "wheels"));
    out->pyopencl = resolved(json, "pyopencl");
    out->dpctl = resolved(json, "dpctl");
    struct strings prefixes = json_texts(json_get(json, "prefixes"));
    LIST_EACH (const char, prefix, &prefixes)
        str_list_once(&out->prefixes, fs_resolve(prefix));
    JSON_EACH (variable, json_get(json, "env"))
        if (cJSON_IsString(variable) && variable->string &&
            !str_equal(proc_variable(env, variable->string), variable->valuestring))
            list_add(&out->env, str_format("%s=%s", variable->string, variable->valuestring));
    return true;
}
