#include "os/conditions.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define NONE RLIM_INFINITY
#define MIB ((rlim_t)1 << 20)
enum { KIB = 1024, USUAL_MASK = 022 };

static const struct limit {
    const char *name, *constant, *meaning, *unit;
    /* Thresholds for the flags of struct condition; unusual below `least`. */
    rlim_t usual, least, tight;
    int resource;
    char option;  /* of ulimit */
    bool relaxed; /* conditions_relax raises it */
} LIMITS[] = {
#define LIMIT(resource, name, option, meaning, unit, relaxed, ...)                                 \
    {                                                                                              \
        name, #resource, meaning, unit, __VA_ARGS__, resource, option, relaxed                     \
    }
    LIMIT(RLIMIT_AS, "address_space", 'v', "address space", " bytes", false, NONE, NONE,
          4096 * MIB),
    LIMIT(RLIMIT_DATA, "data", 'd', "data", " bytes", false, NONE, NONE, 1024 * MIB),
    LIMIT(RLIMIT_STACK, "stack", 's', "the stack", " bytes", false, 8 * MIB, 7 * MIB, MIB),
    LIMIT(RLIMIT_FSIZE, "file_size", 'f', "a file's size", " bytes", true, NONE, NONE, 16 * MIB),
    LIMIT(RLIMIT_NOFILE, "open_files", 'n', "open files", "", true, 1024, 256, 64),
    LIMIT(RLIMIT_NPROC, "processes", 'u', "processes and threads", "", true, 4096, 1024, 256),
    LIMIT(RLIMIT_CPU, "cpu_time", 't', "CPU time", " s", false, NONE, NONE, 30),
#undef LIMIT
};

static struct {
    struct rlimit limits[COUNT(LIMITS)];
    mode_t mask;
    bool ignores_children;
} caller;

static void carry_on(int number)
{
    (void)number;
}

void conditions_init(void)
{
    for (size_t i = 0; i < COUNT(LIMITS); i++)
        getrlimit(LIMITS[i].resource, &caller.limits[i]);
    /* What root installs must be readable by all, and writable by nobody else. */
    caller.mask = umask(USUAL_MASK);
    /* An ignored SIGCHLD would lose our children's exit statuses. */
    caller.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    /* A write past the limit on a file's size must fail, not kill us. Unlike SIG_IGN, a handler
     * does not pass to the programs that we start. */
    if (signal(SIGXFSZ, carry_on) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

static struct rlimit usual_limit(size_t index)
{
    rlim_t usual = LIMITS[index].usual, hard = caller.limits[index].rlim_max;
    return (struct rlimit){usual, hard > usual ? hard : usual};
}

/* The only way to know is to try, since root in a container often may not raise a hard limit. */
static bool can_raise_hard_limit(size_t index)
{
    struct rlimit own;
    int resource = LIMITS[index].resource;
    return getrlimit(resource, &own) == 0 &&
           setrlimit(resource, &(struct rlimit){own.rlim_cur, LIMITS[index].usual}) == 0 &&
           setrlimit(resource, &own) == 0;
}

static struct condition describe_limit(size_t index)
{
    const struct limit *limit = &LIMITS[index];
    const struct rlimit *have = &caller.limits[index];
    unsigned long long number = have->rlim_cur, usual = limit->usual;
    bool none = have->rlim_cur == RLIM_INFINITY, is_stack = limit->resource == RLIMIT_STACK;
    bool within_hard = have->rlim_max >= limit->usual;
    struct condition out = {
        limit->name,
        none ? "unlimited" : str_format("%llu", number),
        str_format("%s (ulimit -%c)", limit->constant, limit->option),
        /* With no limit on the stack, glibc gives each thread only 2 MB. */
        .unusual = have->rlim_cur < limit->least || (is_stack && none),
        .tight = have->rlim_cur < limit->tight,
    };
    out.meaning = str_format(
        "the limit on %s, %s, is %s%s%s", limit->meaning, out.title, out.value,
        none ? "" : limit->unit,
        !none && str_equal(limit->unit, " bytes") ? str_format(" (%llu KiB)", number / KIB) : "");
    out.can_reset = within_hard || (out.unusual && can_raise_hard_limit(index));
    out.fix = str_format("ulimit %s-%c %s", within_hard ? "-S " : "", limit->option,
                         limit->usual == RLIM_INFINITY
                             ? "unlimited"
                             : str_format("%llu", is_stack ? usual / KIB : usual));
    if (!out.can_reset)
        out.fix = str_format(
            "this is a hard limit, so change it to `%s` where the job or the container is started",
            out.fix);
    return out;
}

struct condition_list conditions_of_caller(void)
{
    struct condition_list conditions = {0};
    for (size_t i = 0; i < COUNT(LIMITS); i++) {
        struct condition limit = describe_limit(i);
        list_add(&conditions, MEM_COPY(&limit));
    }
    const char *mask = str_format("%03o", (unsigned)caller.mask);
    const struct condition others[] = {
        {"umask", mask, "umask", str_format("the file mode mask, umask, is %s", mask), "umask 022",
         .unusual = caller.mask & S_IRWXU, .can_reset = true},
        {"SIGCHLD", caller.ignores_children ? "ignored" : "default", "SIGCHLD",
         "the signal SIGCHLD is ignored, so no program can wait for its children",
         "start your program as `env --default-signal=CHLD PROGRAM`",
         .unusual = caller.ignores_children, .can_reset = true},
    };
    for (size_t i = 0; i < COUNT(others); i++)
        list_add(&conditions, MEM_COPY(&others[i]));
    return conditions;
}

void conditions_restore(const struct strings *reset)
{
    for (size_t i = 0; i < COUNT(LIMITS); i++) {
        struct rlimit limit = str_listed(reset, LIMITS[i].name) ? usual_limit(i) : caller.limits[i];
        setrlimit(LIMITS[i].resource, &limit);
    }
    umask(str_listed(reset, "umask") ? USUAL_MASK : caller.mask);
    if (caller.ignores_children && !str_listed(reset, "SIGCHLD"))
        signal(SIGCHLD, SIG_IGN);
}

void conditions_relax(void)
{
    for (size_t i = 0; i < COUNT(LIMITS); i++) {
        const struct rlimit *have = &caller.limits[i];
        if (LIMITS[i].relaxed && have->rlim_cur < LIMITS[i].least)
            setrlimit(LIMITS[i].resource, &(struct rlimit){have->rlim_max, have->rlim_max});
    }
}

bool conditions_imitate(const char *name, const char *value)
{
    char *end = NULL;
    bool none = str_equal(value, "unlimited");
    rlim_t wanted = none ? RLIM_INFINITY : strtoull(value, &end, 10);
    for (size_t i = 0; i < COUNT(LIMITS); i++) {
        if (!str_equal(name, LIMITS[i].name) || (!none && (*end || end == value)) ||
            wanted > caller.limits[i].rlim_max)
            continue;
        caller.limits[i].rlim_cur = wanted;
        return true;
    }
    return false;
}

bool conditions_lack_stack(void)
{
    struct rlimit stack;
    return getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < MIB;
}
