#include "probe/stacks.h"

#include "probe/ask.h"

/* It prints the same records as the probe, and gets the package's name as its argument. */
static const char CLIENT[] =
    "import array, ctypes, os, sys\n"
    "sys.path[:] = [entry for entry in sys.path if entry]\n"
    "answer = os.fdopen(os.dup(1), 'wb', 0)\n"
    "os.dup2(2, 1)\n"
    "def report(key, value):\n"
    "    answer.write(('%s\\t%s\\n' % (key, value.replace('\\n', '\\x1e'))).encode('utf-8', "
    "'replace'))\n"
    "SOURCE = 'kernel void f(global uint *v) { uint i = get_global_id(0); v[i] = v[i] * 3 + i; }'\n"
    "def with_pyopencl(device, data):\n"
    "    context = package.Context([device])\n"
    "    queue = package.CommandQueue(context)\n"
    "    buffer = package.Buffer(context, package.mem_flags.COPY_HOST_PTR, hostbuf=data)\n"
    "    package.Program(context, SOURCE).build().f(queue, (len(data),), None, buffer)\n"
    "    package.enqueue_copy(queue, data, buffer).wait()\n"
    "    return data\n"
    "def with_dpctl(device, data):\n"
    "    import dpctl.memory, dpctl.program\n"
    "    queue = dpctl.SyclQueue(device)\n"
    "    memory = dpctl.memory.MemoryUSMDevice(4 * len(data), queue=queue)\n"
    "    memory.copy_from_host(bytearray(data.tobytes()))\n"
    "    program = dpctl.program.create_program_from_source(queue, SOURCE)\n"
    "    queue.submit(program.get_sycl_kernel('f'), [memory], [len(data)]).wait()\n"
    "    return array.array('I', bytes(memory.copy_to_host()))\n"
    "def devices():\n"
    "    if name == 'dpctl':\n"
    "        return [d for d in package.get_devices() if d.backend.name == 'opencl']\n"
    "    if os.environ.get('PYOPENCL_CTX') or os.environ.get('PYOPENCL_TEST'):\n"
    "        return package.create_some_context(False).devices\n"
    "    return [d for platform in package.get_platforms() for d in platform.get_devices()]\n"
    "name, problem = sys.argv[1], 'it lists no OpenCL device'\n"
    "try:\n"
    "    report('stage', 'importing ' + name)\n"
    "    package = __import__(name)\n"
    "    report('stage', 'listing devices')\n"
    "    for device in devices():\n"
    "        report('stage', 'computing on ' + device.name)\n"
    "        try:\n"
    "            result = globals()['with_' + name](device, array.array('I', range(5, 261)))\n"
    "            if list(result) == [(i + 5) * 3 + i for i in range(256)]:\n"
    "                report('device', device.name)\n"
    "                problem = None\n"
    "                break\n"
    "            problem = 'it gave wrong results on ' + device.name\n"
    "        except Exception as error:\n"
    "            problem = '%s on %s: %s' % (type(error).__name__, device.name, error)\n"
    "except Exception as error:\n"
    "    problem = '%s: %s' % (type(error).__name__, error)\n"
    "if problem:\n"
    "    report('error', problem)\n"
    "report('stage', 'exiting')\n";

const char *stack_name(enum stack_kind kind)
{
    return (const char *[]){"pyopencl", "dpctl", "sycl", "level-zero"}[kind];
}

static struct proc command_for(const struct probe *probe, const struct stack *question)
{
    const char *name = stack_name(question->kind);
    struct proc proc = ask_command(probe, question->kind == STACK_SYCL, name);
    if (question->kind == STACK_PYOPENCL || question->kind == STACK_DPCTL) {
        proc.argv = (struct strings){0};
        proc_args(&proc, question->file, "-B", "-c", CLIENT, name, NULL);
        list_add(&proc.env, "PYOPENCL_NO_CACHE=1");
        return proc;
    }
    list_add(&proc.argv, question->file);
    list_extend(&proc.argv, &question->adapters);
    return proc;
}

struct stack *probe_stack(const struct probe *probe, const struct stack *question,
                          const char *change)
{
    struct stack *stack = MEM_NEW(struct stack);
    *stack = (struct stack){question->kind, question->file, .adapters = question->adapters};
    if (!stack->file) {
        stack->outcome = (struct outcome){FAULT_NO_LOADER, "it is not installed", ""};
        return stack;
    }
    struct proc proc = command_for(probe, question);
    struct record_list records = {0};
    struct stack_part *part = NULL;
    if (change)
        list_add(&proc.env, change);
    stack->outcome = ask_one(probe, &proc, &records);
    LIST_EACH (const struct record, record, &records) {
        if (str_equal(record->key, "device"))
            list_add(&stack->devices, str_trim(record->value));
        stack->drivers += str_equal(record->key, "driver");
        if (str_equal(record->key, "part")) {
            list_add(&stack->parts, part = MEM_NEW(struct stack_part));
            part->name = record->value;
        }
        if (part && str_equal(record->key, "part_error"))
            part->error = record->value;
    }
    return stack;
}
