#include "guest/layer/settings.h"

#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

struct settings settings = {.warning_start = "",
                            .error_start = "",
                            .default_language = 120,
                            .item_size_status = CL_INVALID_WORK_ITEM_SIZE};

static bool take_property(struct values *values, const char *name, const char *value)
{
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        if (strcmp(name, PROPERTY_TABLE[i].name) == 0) {
            values->texts[i] = value;
            values->numbers[i] = strtoull(value, NULL, 10);
            return true;
        }
    }
    return false;
}

static void take(const char *name, const char *value, struct text *profile)
{
    const struct {
        const char *name, **text;
        struct lines *lines;
    } fields[] = {
        {SETTING_DRIVER, .text = &settings.driver},
        {SETTING_RECORD, .text = &settings.record},
        {SETTING_WARNING_START, .text = &settings.warning_start},
        {SETTING_ERROR_START, .text = &settings.error_start},
        {SETTING_SUPPRESS, .lines = &settings.accepted},
        {SETTING_IMAGE_FORMATS, .text = &settings.image_formats},
        {SETTING_READ_ONLY_FORMATS, .text = &settings.read_only_formats},
        {SETTING_UNLISTED_FORMATS, .text = &settings.unlisted_formats},
        {SETTING_CACHE, .text = &settings.cache.folder},
        {SETTING_CACHE_RUNTIME, .text = &settings.cache.runtime},
        {SETTING_CACHE_FILE, .lines = &settings.cache.files},
        {SETTING_KEYED_BY, .lines = &settings.cache.keyed_by},
        {SETTING_BYPASSED_BY, .lines = &settings.cache.bypassed_by},
        {SETTING_OWN_CACHE_VARIABLE, .text = &settings.cache.own.variable},
        {SETTING_OWN_CACHE_ENTRY, .text = &settings.cache.own.entry_file},
        {SETTING_OWN_CACHE_PLACE, .lines = &settings.cache.own.places},
        {SETTING_OWN_CACHE_OFF, .lines = &settings.cache.own.off},
        {SETTING_REPLAY_DRIVER, .text = &settings.replay_driver},
        {SETTING_SIMULATOR, .text = &settings.simulator.name},
        {SETTING_LOG_VARIABLE, .text = &settings.simulator.log_variable},
        {SETTING_COUNTS_VARIABLE, .text = &settings.simulator.counts_variable},
        {SETTING_CHECK, .lines = &settings.simulator.checks},
        {SETTING_OVERRIDE, .lines = &settings.simulator.overrides},
        {SETTING_REPORT, .lines = &settings.simulator.kinds},
    };
    for (size_t i = 0; i < COUNT(fields); i++) {
        struct lines *lines = fields[i].lines;
        if (strcmp(name, fields[i].name) != 0)
            continue;
        if (!lines) {
            *fields[i].text = value;
            return;
        }
        lines->items = resized(lines->items, (lines->count + 1) * sizeof *lines->items);
        lines->items[lines->count++] = value;
    }
    settings.is_installed |= strcmp(name, SETTING_INSTALLED) == 0;
    settings.sanitizes |= strcmp(name, SETTING_SANITIZE) == 0;
    settings.is_private |= strcmp(name, SETTING_PRIVATE) == 0;
    settings.leaves_faults |= strcmp(name, SETTING_LEAVES_FAULTS) == 0;
    if (strcmp(name, SETTING_CACHE_LIMIT) == 0)
        settings.cache.limit = strtoull(value, NULL, 10);
    if (strcmp(name, SETTING_DEFAULT_LANGUAGE) == 0)
        settings.default_language = text_version(value);
    if (strcmp(name, SETTING_ITEM_SIZE_STATUS) == 0)
        settings.item_size_status = (cl_int)strtol(value, NULL, 10);
    if (text_starts(name, SETTING_ALLOWS))
        take_property(&settings.allowed, name + strlen(SETTING_ALLOWS), value);
    if (take_property(&settings.reported, name, value))
        text_add(profile, "%s=%s\n", name, value);
}

bool settings_parse(char *text)
{
    static struct text profile;
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        char *value = line + strcspn(line, "=\n");
        *end = *value = '\0';
        take(line, value + (value < end), &profile);
    }
    const char *const *texts = settings.reported.texts;
    if (texts[DEVICE_NAME] && texts[DEVICE_VERSION] && texts[DEVICE_OPENCL_C_VERSION] &&
        texts[DEVICE_EXTENSIONS]) {
        settings.profile = profile.data;
        settings.version = text_version(texts[DEVICE_VERSION]);
        settings.language = text_version(texts[DEVICE_OPENCL_C_VERSION]);
    }
    char *sizes = (char *)texts[DEVICE_MAX_WORK_ITEM_SIZES];
    for (size_t i = 0; sizes && i < COUNT(settings.item_sizes); i++)
        settings.item_sizes[i] = strtoull(sizes, &sizes, 10);
    /* Jobs on one machine can share an installed layer, and each has its own record and cache. */
    const char *record = getenv(RECORD_VARIABLE);
    if (record && *record && settings.is_installed)
        settings.record = text_copy(record, strlen(record));
    const char *cache = getenv(KERNEL_CACHE_VARIABLE);
    if (cache && *cache && settings.cache.folder && settings.is_installed) {
        static struct text folder;
        text_add(&folder, "%s/" KERNELS_FOLDER, cache);
        settings.cache.folder = folder.data;
    }
    if (getenv(OWN_CHECK_VARIABLE)) {
        settings.record = settings.cache.folder = NULL;
        settings.simulator.checks.count = 0;
        settings.is_quiet = true;
    }
    return settings.driver && settings.profile == profile.data;
}

bool settings_read(const char *layer)
{
    static struct text content;
    struct text path = {0};
    text_add(&path, "%s" LAYER_SETTINGS_SUFFIX, layer);
    bool ok = text_add_file(&content, path.data) && settings_parse(content.data);
    free(path.data);
    return ok;
}
