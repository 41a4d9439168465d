#include "check/describe.h"

#include "os/sys.h"

static void describe_device(cJSON *json, const struct device *device, const char *problem)
{
    json_put(json, "platform", device->platform->name);
    json_put(json, "name", device->name);
    json_put(json, "type", device->type);
    json_put(json, "driver_version", device->driver_version);
    json_put(json, "library", device->platform->library);
    cJSON_AddBoolToObject(json, "ok", !problem);
    json_put(json, "problem", problem);
    json_put(json, "version", device->version);
    json_put_texts(json, "features", &device->features);
    json_put_texts(json, "unexercised", &device->unexercised);
    const struct profile *own = profile_from_lines(str_join(&device->properties, "\n"));
    if (own)
        cJSON_AddItemToObject(json, "properties", profile_to_json(own));
    if (device->like) {
        json_put(json, "like", profile_name(device->like));
        json_put_texts(json, "unmatched", &device->unmatched);
    }
    cJSON *tests = cJSON_AddArrayToObject(json, "tests");
    LIST_EACH (const struct test, test, &device->tests) {
        cJSON *item = json_append_object(tests);
        json_put(item, "name", test->name);
        json_put(item, "program", test->cxx ? "c++" : "c");
        cJSON_AddBoolToObject(item, "ok", !test->outcome.fault);
        json_put(item, "message", test->outcome.message);
    }
}

static void describe_stack(cJSON *json, const struct stack *stack)
{
    cJSON_AddBoolToObject(json, "ok", !stack_failed(stack));
    json_put(json, "path", sys_native_path(stack->file));
    json_put(json, "problem", stack->outcome.message);
    json_put_texts(json, "devices", &stack->devices);
    if (stack->kind == STACK_SYCL)
        json_put_texts(json, "listing", &stack->listing);
    if (stack->kind == STACK_SYCL || stack->kind == STACK_LEVEL_ZERO)
        cJSON_AddNumberToObject(json, "computed", stack->computed);
    if (stack->kind == STACK_LEVEL_ZERO)
        cJSON_AddNumberToObject(json, "drivers", stack->drivers);
    cJSON *adapters = stack->kind == STACK_SYCL ? cJSON_AddArrayToObject(json, "adapters") : NULL;
    LIST_EACH (const struct stack_part, part, &stack->parts) {
        if (!adapters) {
            json_put(json, "init", part->name);
            continue;
        }
        cJSON *item = json_append_object(adapters);
        json_put(item, "path", sys_native_path(part->name));
        cJSON_AddBoolToObject(item, "loads", !part->error);
        json_put(item, "problem", part->error);
    }
}

static void describe_library(cJSON *json, const struct stack *stack)
{
    cJSON *all = cJSON_GetObjectItem(json, "sycl_libraries");
    cJSON *item = json_append_object(all ? all : cJSON_AddArrayToObject(json, "sycl_libraries"));
    json_put(item, "name", stack->addon->name);
    cJSON_AddBoolToObject(item, "ok", !stack_failed(stack));
    json_put(item, "problem", stack->outcome.message);
    json_put_texts(item, "computed", &stack->listing);
}

void describe_check(cJSON *json, const struct check *check)
{
    json_put(json, "loader", check->listing.loader);
    json_put(json, "loader_name", check->listing.loader_name);
    cJSON *devices = cJSON_AddArrayToObject(json, "devices");
    LIST_EACH (const struct verdict, verdict, &check->verdicts)
        describe_device(json_append_object(devices), verdict->device, verdict->failure.message);
    LIST_EACH (const struct stack, stack, &check->stacks) {
        const char *key = str_replace(stack_name(stack->kind), "-", "_");
        if (stack->kind == STACK_LIBRARY)
            describe_library(json, stack);
        else
            describe_stack(cJSON_AddObjectToObject(json, key), stack);
    }
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    LIST_EACH (const struct finding, finding, &check->findings) {
        cJSON *item = json_append_object(findings);
        json_put(item, "id", finding->id);
        json_put(item, "severity", severity_name(finding->severity));
        json_put(item, "subject", finding->subject);
        json_put(item, "cause", finding->cause);
        json_put(item, "fix", finding->fix);
        cJSON_AddBoolToObject(item, "tested", finding->tested);
        cJSON_AddBoolToObject(item, "fixable", finding->remedy.kind != REMEDY_NONE);
    }
}

cJSON *describe_drivers(const struct check *check)
{
    cJSON *array = cJSON_CreateArray();
    LIST_EACH (const struct entry, entry, &check->diagnosis->entries) {
        cJSON *item = json_append_object(array);
        bool alone = false;
        const struct trial *trial = entry_shown_trial(entry, &alone);
        json_put(item, "entry", sys_native_path(entry->place));
        json_put(item, "library", sys_native_path(entry->library));
        cJSON_AddBoolToObject(item, "read", entry->read);
        cJSON_AddBoolToObject(item, "alone", alone);
        cJSON *devices = cJSON_AddArrayToObject(item, "devices");
        LIST_EACH (const struct device, device, &trial->listing.devices) {
            const struct test *failed = probe_failed_test(device);
            describe_device(json_append_object(devices), device,
                            failed ? failed->outcome.message : NULL);
        }
    }
    return array;
}
