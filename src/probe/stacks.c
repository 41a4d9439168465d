#include "probe/stacks.h"

#include "like/layer_names.h"
#include "probe/ask.h"
#include "probe/caches.h"
#include "probe/compiled.h"

extern const unsigned char python_client[];

/* Python puts the current folder first on sys.path. Remove it, and add it back at the end only if
 * the user's own modules are to be imported. */
#define LEAVE_FOLDER                                                                               \
    "import sys; sys.path[:] = [p for p in sys.path if p] + [''] * (len(sys.argv) > 5)\n"

const char *stack_name(enum stack_kind kind)
{
    return (const char *[]){"pyopencl", "dpctl",         "sycl",   "level-zero", "opencv",
                            "imports",  "sycl-compiler", "openmp", "library"}[kind];
}

bool stack_has_our_device(const struct stack *stack)
{
    LIST_EACH (const char, device, &stack->devices)
        if (str_starts(device, LEVEL_ZERO_DEVICE_NAME))
            return true;
    return false;
}

static struct proc command_for(const struct probe *probe, const struct stack *question)
{
    const char *name = stack_name(question->kind);
    struct proc proc = ask_command(probe, question->kind == STACK_SYCL, name);
    if (stack_is_compiled(question)) {
        proc.argv = str_split(question->program, "");
        return proc;
    }
    if (!stack_is_python(question)) {
        list_add(&proc.argv, question->file);
        list_extend(&proc.argv, &question->adapters);
        if (question->computes)
            list_add(&proc.argv, question->computes);
        return proc;
    }
    const char *home = NULL;
    struct strings caches = caches_for_python(probe, &home);
    proc.argv = (struct strings){0};
    proc_args(&proc, question->file, "-B", "-c", LEAVE_FOLDER "exec(sys.argv.pop(), {})", name,
              probe->imports_last ? "last" : "first", home, NULL);
    list_extend(&proc.argv, &probe->imports);
    list_add(&proc.argv, (const char *)python_client);
    list_extend(&proc.env, &caches);
    return proc;
}

struct stack *probe_stack(const struct probe *probe, const struct stack *question,
                          const char *change)
{
    struct stack *stack = MEM_NEW(struct stack);
    *stack = (struct stack){question->kind,
                            question->file,
                            question->adapters,
                            question->libraries,
                            question->program,
                            question->optional,
                            .computes = question->computes,
                            .addon = question->addon,
                            .source = question->source};
    if (!stack->file) {
        stack->outcome = (struct outcome){FAULT_NO_LOADER, "it is not installed", ""};
        return stack;
    }
    if (stack_is_compiled(stack) && !stack->program)
        compiled_build(probe, stack);
    if (stack->outcome.fault)
        return stack;
    struct proc proc = command_for(probe, stack);
    struct record_list records = {0};
    struct stack_part *part = NULL;
    if (change)
        list_add(&proc.env, change);
    stack->outcome = ask_one(probe, &proc, &records);
    LIST_EACH (const struct record, record, &records) {
        if (str_equal(record->key, "device"))
            list_add(&stack->devices, str_trim(record->value));
        stack->drivers += str_equal(record->key, "driver");
        stack->computed += str_equal(record->key, "pass");
        if (str_equal(record->key, "listed"))
            list_add(&stack->listing, record->value);
        if (str_equal(record->key, "part")) {
            list_add(&stack->parts, part = MEM_NEW(struct stack_part));
            part->name = record->value;
        }
        if (part && str_equal(record->key, "part_error"))
            part->error = record->value;
    }
    return stack;
}
