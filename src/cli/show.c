#include "cli/show.h"

#include "base/path.h"
#include "catalog/parts.h"
#include "host/libraries.h"
#include "os/sys.h"
#include "plan/plan.h"

#include <string.h>

static void show_tests(const struct device *device)
{
    struct strings passed = {0}, failed = {0};
    bool c = false, cxx = false;
    LIST_EACH (const struct test, test, &device->tests) {
        c |= !test->cxx;
        cxx |= test->cxx;
        if (test->outcome.fault)
            str_list_once(&failed, test->name);
    }
    LIST_EACH (const struct test, test, &device->tests)
        if (!str_listed(&failed, test->name))
            str_list_once(&passed, test->name);
    if (passed.count)
        console_field("", "passed %s (%s)", str_join(&passed, ", "),
                      c && cxx ? "as C and C++"
                      : cxx    ? "as C++"
                               : "as C");
    if (failed.count)
        console_field("", "FAILED %s", str_join(&failed, ", "));
    if (device->unexercised.count)
        console_field("", "lists %s, which the check has no kernel to test",
                      str_join(&device->unexercised, ", "));
}

void show_devices(const struct console *console, const struct check *check)
{
    LIST_EACH (const struct verdict, verdict, &check->verdicts) {
        const struct device *device = verdict->device;
        console_field("Device", "%s (%s; %s)", device->name, device->type, device->platform->name);
        show_tests(device);
        if (device->unmatched.count && console->verbose)
            console_field_lines("Unmatched", str_join(&device->unmatched, "\n"));
        else if (device->unmatched.count)
            console_field("Unmatched", "%zu of the GPU's properties; --verbose lists them",
                          device->unmatched.count);
        if (console->verbose) {
            console_field("", "%s, driver %s", device->version, device->driver_version);
            console_field("", "%s", device->platform->library);
        }
    }
}

void show_stacks(const struct check *check)
{
    static const char *const LABELS[] = {"pyopencl", "dpctl",   "SYCL",     "Level 0",
                                         "OpenCV",   "Imports", "Compiler", "OpenMP"};
    LIST_EACH (const struct stack, stack, &check->stacks) {
        const char *label = stack->addon ? stack->addon->name : LABELS[stack->kind],
                   *file = sys_native_path(stack->file);
        if (stack->outcome.fault)
            console_field(label, "%s: %s", stack->optional ? "not usable" : "FAILED",
                          stack->outcome.message);
        else if (stack->kind == STACK_LIBRARY)
            console_field(label, "computes correctly: %s",
                          stack->listing.count ? str_join(&stack->listing, ", ") : "nothing");
        else if (stack_is_compiled(stack))
            console_field(label, "%s builds a program that computes correctly", file);
        else if (stack->kind == STACK_SYCL || stack->computed)
            console_field(label, "%s: a kernel ran on %u device(s)", file, stack->computed);
        else if (stack->kind == STACK_LEVEL_ZERO && !stack->drivers)
            console_field(label, "%s: loader works, no driver%s", file,
                          stack->computes ? "" : " (normal with no GPU)");
        else if (stack->kind == STACK_LEVEL_ZERO)
            console_field(label, "%s: loader works, %u driver(s)", file, stack->drivers);
        else if (stack->kind == STACK_IMPORTS)
            console_field(label, "they load");
        else
            console_field(label, "computes correctly");
        LIST_EACH (const struct stack_part, part, &stack->parts)
            if (stack->kind == STACK_SYCL)
                console_field("", "adapter %s %s%s", path_name(part->name),
                              part->error ? "does not load: " : "loads",
                              part->error ? part->error : "");
        LIST_EACH (const char, device,
                   stack->kind == STACK_SYCL ? &stack->listing : &stack->devices)
            if (stack->kind != STACK_IMPORTS)
                console_field("", "device %s", device);
    }
}

const char *show_loader(const struct listing *listing)
{
    return listing->loader_name ? str_format("%s (%s)", listing->loader, listing->loader_name)
                                : listing->loader;
}

const char *show_licence_path(const struct receipt *receipt)
{
    if (receipt->release.found)
        return NULL;
    const char *path = receipt->release.licence_path;
    return sys_native_path(path ? path_join(receipt->tree, path) : receipt->tree);
}

void show_parts_json(cJSON *json, const struct release *release)
{
    const struct strings parts = parts_of(release);
    if (parts.count)
        json_put_texts(json, "parts", &parts);
}

void show_runtime_json(cJSON *json, const struct receipt *receipt)
{
    json_put(json, "name", receipt->release.runtime);
    json_put(json, "version", receipt->release.version);
    json_put(json, "origin", origin_name(receipt->release.origin));
    cJSON_AddBoolToObject(json, "untested", receipt->release.untested);
    json_put(json, "root", sys_native_path(receipt->root));
    json_put(json, "path", sys_native_path(receipt->tree));
    cJSON_AddBoolToObject(json, "diverted", receipt->diverted);
    json_put(json, "library", sys_native_path(receipt_library(receipt)));
    json_put(json, "licence_path", show_licence_path(receipt));
    show_parts_json(json, &receipt->release);
}

static bool is_tidying(const struct change *change)
{
    return change->kind == CHANGE_REMOVE_IF_EMPTY || change->kind == CHANGE_REMOVE_KEY_IF_EMPTY;
}

static bool is_removal(const struct change *change)
{
    return change->kind == CHANGE_REMOVE || change->kind == CHANGE_UNREGISTER || is_tidying(change);
}

void show_changes_json(cJSON *json, const char *key, const struct change_list *changes)
{
    cJSON *array = cJSON_AddArrayToObject(json, key);
    LIST_EACH (const struct change, change, changes) {
        if (change->record)
            continue;
        cJSON *item = json_append_object(array);
        json_put(item, "action", is_removal(change) ? "remove" : "write");
        json_put(item, "path", sys_native_path(change->path));
        json_put(item, "target",
                 change->content && change->kind != CHANGE_RENAME
                     ? sys_native_path(str_trim(change->content))
                     : NULL);
    }
}

void show_changes(const struct change_list *changes, const char *written, const char *removed)
{
    LIST_EACH (const struct change, change, changes) {
        if (change->record || is_tidying(change))
            continue;
        bool value = change->kind == CHANGE_REGISTER || change->kind == CHANGE_UNREGISTER;
        console_field(is_removal(change) ? removed : written, "%s%s%s",
                      sys_native_path(change->path), value ? ": " : "",
                      value ? change->content : "");
    }
}

void show_variables_json(cJSON *json, const struct strings *variables)
{
    cJSON *object = cJSON_AddObjectToObject(json, "env");
    LIST_EACH (const char, variable, variables) {
        const char *equals = strchr(variable, '=');
        json_put(object, str_before(variable, "="), equals ? equals + 1 : NULL);
    }
}

const char *show_cmake_args(const struct level_zero *names)
{
    return names->name ? str_format("-DLIBZE_SET_LOADER_FILENAME=%s -DLIBCL_SET_LOADER_FILENAME=%s",
                                    names->name, sys_target()->loader)
                       : NULL;
}
