#include "like/library/launch.h"

#include "like/library/kernel.h"
#include "like/library/refusal.h"
#include "like/library/system.h"
#include "like/library/waiting.h"

/* The largest work-group that we choose when the program leaves that to the driver. */
enum { USUAL_GROUP = 256 };

static uint64_t *counter;

void launch_open_counter(void)
{
    counter = settings.counter ? system_map_counter(settings.counter) : NULL;
}

int32_t launch_count(int32_t status)
{
    if (counter && !status)
        __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    return status;
}

static size_t smaller(size_t a, size_t b)
{
    return b && b < a ? b : a;
}

/* A runtime would choose by its own limits, and may choose groups that are not uniform. */
static void choose_group(const struct kernel_facts *facts, uint32_t dimensions,
                         const size_t *global, size_t local[3])
{
    size_t room = smaller(smaller(USUAL_GROUP, facts->largest_group),
                          profile_number(DEVICE_MAX_WORK_GROUP_SIZE));
    for (uint32_t i = 0; i < dimensions; i++) {
        local[i] = smaller(smaller(room, settings.item_sizes[i]), global[i]);
        while (global[i] % local[i])
            local[i]--;
        room /= local[i];
    }
}

static int32_t allows_group(const char *subject, uint32_t dimensions, const size_t *global,
                            const size_t *local)
{
    uint64_t items = 1;
    for (uint32_t i = 0; i < dimensions; i++)
        items *= local[i];
    if (within(DEVICE_MAX_WORK_GROUP_SIZE, items, subject, "the work-group's size",
               CL_INVALID_WORK_GROUP_SIZE))
        return CL_INVALID_WORK_GROUP_SIZE;
    for (uint32_t i = 0; items && i < dimensions; i++) {
        if (settings.item_sizes[i] && local[i] > settings.item_sizes[i])
            return refuse(CL_INVALID_WORK_ITEM_SIZE,
                          "%s: the work-group's size in dimension %u is %zu, and "
                          "CL_DEVICE_MAX_WORK_ITEM_SIZES has %zu",
                          subject, i, local[i], settings.item_sizes[i]);
        if (global[i] % local[i] && !profile_number(DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT))
            return refuse(CL_INVALID_WORK_GROUP_SIZE,
                          "%s: the range %zu is no multiple of the work-group's size %zu, and that "
                          "GPU has no non-uniform work-groups",
                          subject, global[i], local[i]);
    }
    return 0;
}

static int32_t allows_arguments(const struct kernel_facts *facts)
{
    const struct demands *demands = &facts->demands;
    const struct {
        enum property_index limit;
        uint64_t wanted;
        const char *what;
    } rows[] = {
        {DEVICE_LOCAL_MEM_SIZE, demands->local, "its local memory"},
        {DEVICE_MAX_PARAMETER_SIZE, demands->parameters, "the size of its arguments"},
        {DEVICE_MAX_CONSTANT_BUFFER_SIZE, demands->largest_constant, "a constant buffer's size"},
        {DEVICE_MAX_CONSTANT_ARGS, demands->constants, "the number of constant arguments"},
        {DEVICE_MAX_READ_IMAGE_ARGS, demands->read_images, "the number of images that it reads"},
        {DEVICE_MAX_WRITE_IMAGE_ARGS, demands->write_images, "the number that it writes"},
        {DEVICE_MAX_READ_WRITE_IMAGE_ARGS, demands->read_write_images,
         "the number that it reads and writes"},
        {DEVICE_MAX_SAMPLERS, demands->samplers, "the number of samplers"},
        {DEVICE_MAX_PIPE_ARGS, demands->pipes, "the number of pipes"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].wanted && within(rows[i].limit, rows[i].wanted, facts->subject, rows[i].what,
                                     CL_OUT_OF_RESOURCES))
            return CL_OUT_OF_RESOURCES;
    return 0;
}

int32_t like_EnqueueNDRangeKernel(handle queue, handle kernel, uint32_t dimensions,
                                  const size_t *offset, const size_t *global, const size_t *local,
                                  WAITS)
{
    struct command command = COMMAND;
    struct kernel_facts facts;
    size_t chosen[3];
    if (!settings.profile)
        return launch_count(real.EnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, count, waits, event));
    if (global && dimensions >= 1 && dimensions <= 3 && kernel_facts(kernel, &facts)) {
        if (!local && !facts.required[0]) {
            choose_group(&facts, dimensions, global, chosen);
            local = chosen;
        }
        int32_t status =
            allows_group(facts.subject, dimensions, global, local ? local : facts.required);
        if (status || (status = allows_arguments(&facts)))
            return status;
    }
    return launch_count(
        ENQUEUE(command, EnqueueNDRangeKernel, kernel, dimensions, offset, global, local, ));
}

int32_t like_EnqueueTask(handle queue, handle kernel, WAITS)
{
    struct command command = COMMAND;
    struct kernel_facts facts;
    if (!settings.profile)
        return launch_count(real.EnqueueTask(queue, kernel, count, waits, event));
    int32_t status = kernel_facts(kernel, &facts) ? allows_arguments(&facts) : 0;
    return status ? status : launch_count(ENQUEUE(command, EnqueueTask, kernel, ));
}
