#include "like/saved.h"

#include "base/text.h"
#include "like/listing.h"
#include "like/spelling.h"
#include "like/values.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

static void add_gpu(struct listed_device_list *gpus, const cJSON *properties, const char *platform)
{
    if (cJSON_IsObject(properties) && gpus->count <= MOST_DEVICES)
        list_add(gpus, MEM_COPY((&(struct listed_device){properties, platform})));
}

static bool is_gpu(const cJSON *device)
{
    return value_is_gpu(json_get(device, "CL_DEVICE_TYPE"));
}

static bool is_device(const cJSON *json)
{
    JSON_EACH (item, json)
        if (value_index(item->string) < PROPERTY_COUNT)
            return true;
    return false;
}

/* clinfo's JSON lists the platforms, and then their devices in the same order. */
static void find_in_clinfo(const cJSON *json, struct listed_device_list *gpus)
{
    const cJSON *platform = cJSON_GetArrayItem(json_get(json, "platforms"), 0);
    JSON_EACH (group, json_get(json, "devices")) {
        const char *name = json_text(platform, "CL_PLATFORM_NAME");
        JSON_EACH (device, json_get(group, "online"))
            if (is_gpu(device))
                add_gpu(gpus, device, name);
        platform = platform ? platform->next : NULL;
    }
}

static bool find_in_report(const cJSON *json, struct listed_device_list *gpus, struct err *e)
{
    if (cJSON_IsObject(json_get(json, "like"))) {
        add_gpu(gpus, json_get(json, "like"), NULL);
        return true;
    }
    JSON_EACH (device, json_get(json_get(json, "check"), "devices")) {
        if (!json_get(device, "properties") && str_equal(json_text(device, "type"), "GPU"))
            return err_set(e, ERR_USAGE, "this report has no properties of its GPU");
        add_gpu(gpus, json_get(device, "properties"), json_text(device, "platform"));
    }
    return true;
}

/* An entry of `list --available --json`, or only its properties. */
static void find_in_entry(const cJSON *json, struct listed_device_list *gpus)
{
    add_gpu(gpus, is_device(json) ? json : json_get(json, "properties"), NULL);
}

static bool find_in_json(const char *text, struct listed_device_list *gpus, struct err *e)
{
    const cJSON *json = json_within_limits(text, e) ? json_parse(listing_mend_json(text), e) : NULL;
    if (!json)
        return err_wrap(e, "it is cut short or damaged");
    find_in_clinfo(json, gpus);
    find_in_entry(json, gpus);
    JSON_EACH (entry, cJSON_IsArray(json) ? json : json_get(json, "profiles"))
        find_in_entry(entry, gpus);
    return find_in_report(json, gpus, e);
}

/* The first line that opens a JSON object or a list of them. A driver's warnings may precede it. */
static const char *json_start(const char *text)
{
    for (; *(text += strspn(text, SPACES)); text += strcspn(text, "\r\n"))
        if (*text == '{' || (*text == '[' && text[1 + strspn(text + 1, SPACES)] == '{'))
            return text;
    return NULL;
}

static bool find_gpus(const char *text, struct listed_device_list *gpus, struct err *e)
{
    const struct listed_device_list devices = listing_from_text(text);
    const char *first = text + strspn(text, SPACES), *json = json_start(text);
    if (!*first)
        return err_set(e, ERR_USAGE, "it is empty");
    if (!devices.count && !json && !strstr(text, "Number of platforms") &&
        !strstr(text, "#PLATFORMS"))
        return err_set(e, ERR_USAGE, "it is not JSON, nor a full listing from clinfo");
    if (!devices.count && json && !find_in_json(json == first ? text : json, gpus, e))
        return false;
    LIST_EACH (const struct listed_device, device, &devices)
        if (is_gpu(device->properties))
            list_add(gpus, device);
    if (devices.count > MOST_DEVICES || gpus->count > MOST_DEVICES) {
        err_set(e, ERR_USAGE, "it is over the limit of %d devices", MOST_DEVICES);
        return err_fix(e, "save only one, with `clinfo -d PLATFORM:DEVICE`");
    }
    return gpus->count || err_set(e, ERR_USAGE, "it has no GPU");
}

/* A text that is equal for GPUs of one model, or NULL if the profile is incomplete. It leaves out
 * the kernel time limit, which depends on whether a display is attached. */
static const char *model_of(const struct listed_device *gpu)
{
    const struct profile *profile = NULL;
    if (!profile_parse(gpu->properties, &profile, &(struct err){0}))
        return NULL;
    struct profile model = *profile;
    model.values[DEVICE_KERNEL_EXEC_TIMEOUT_NV] = NULL;
    return profile_to_lines(&model);
}

static bool are_alike(const struct listed_device_list *gpus)
{
    const char *first = model_of(gpus->items[0]);
    for (size_t i = 1; i < gpus->count; i++)
        if (!str_equal(model_of(gpus->items[i]), first))
            return false;
    return true;
}

static bool ask_for_a_choice(const struct listed_device_list *gpus, const char *path,
                             const char *cause, struct err *e)
{
    struct strings lines = {0};
    LIST_EACH (const struct listed_device, gpu, gpus) {
        const char *name = profile_name_in(gpu->properties), *platform = value_name(gpu->platform);
        list_add(&lines,
                 str_format("%s#%zu is %s%s", path, lines.count + 1, name ? name : "unnamed",
                            platform ? str_format(" (%s)", platform) : ""));
    }
    err_set(e, ERR_USAGE, "%s: %s", cause, str_join(&lines, "; "));
    return err_fix(e, "choose one by its number, as in `--like %s`",
                   text_shell_word(str_format("%s#1", path)));
}

bool saved_profile(const char *text, const char *path, const char *choice,
                   const struct profile **out, struct err *e)
{
    struct listed_device_list gpus = {0};
    unsigned long long number = choice ? strtoull(choice, NULL, 10) : 1;
    if (!find_gpus(text, &gpus, e) || !gpus.items)
        return false;
    if (!number || number > gpus.count)
        return ask_for_a_choice(&gpus, path, str_format("it has no GPU #%s", choice), e);
    if (!choice && !are_alike(&gpus))
        return ask_for_a_choice(&gpus, path, "it has several GPUs", e);
    const cJSON *chosen = gpus.items[number - 1]->properties;
    return spelling_check(chosen, e) && profile_parse(chosen, out, e);
}
