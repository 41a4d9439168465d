#include "like/front.h"

#include "base/path.h"
#include "catalog/catalog.h"
#include "like/named.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

#define DRIVER_KEY SETTING_DRIVER "="

const char *front_library(const char *folder, const char *driver)
{
    return str_format("%s/" LAYER_MARK "-%s", folder, path_name(driver));
}

const char *front_digest(const struct front *front)
{
    struct sha256 *hash = sha256_begin();
    const char *settings = front_settings(front);
    sha256_add(hash, like_image, like_image_size);
    sha256_add(hash, settings, strlen(settings));
    return str_slice(sha256_end(hash), 12);
}

const char *front_settings_path(const char *library)
{
    return str_format("%s" LAYER_SETTINGS_SUFFIX, library);
}

static void add_setting(struct buf *text, const char *name, const char *value)
{
    if (value)
        buf_addf(text, "%s=%s\n", name, value);
}

static void add_settings(struct buf *text, const char *name, const struct strings *values)
{
    LIST_EACH (const char, value, values)
        add_setting(text, name, value);
}

static void add_runtime(struct buf *text, const struct runtime *runtime)
{
    const struct simulator *simulator = &runtime->simulator;
    if (!simulator->log_variable)
        return;
    add_setting(text, SETTING_SIMULATOR, str_before(runtime->title, "\r\n"));
    add_setting(text, SETTING_LOG_VARIABLE, simulator->log_variable);
    add_settings(text, SETTING_CHECK, &simulator->checks);
    add_settings(text, SETTING_OVERRIDE, &simulator->overrides);
    add_settings(text, SETTING_REPORT, &simulator->reports);
}

static void add_profile(struct buf *text, const struct profile *profile)
{
    const cJSON *measured = named_measurements(profile);
    /* Each has the name of its setting. */
    JSON_EACH (item, measured)
        add_setting(text, item->string, cJSON_GetStringValue(item));
    JSON_EACH (item, json_get(measured, "allows"))
        add_setting(text, str_format(SETTING_ALLOWS "%s", item->string), item->valuestring);
    buf_adds(text, profile_to_lines(named_completed(profile)));
}

const char *front_settings(const struct front *front)
{
    struct buf text = {0};
    add_setting(&text, SETTING_DRIVER, sys_native_path(front->driver));
    add_setting(&text, SETTING_RECORD, front->record);
    add_setting(&text, SETTING_PRIVATE, front->record_is_private ? "" : NULL);
    add_setting(&text, SETTING_LEAVES_FAULTS, front->leaves_faults ? "" : NULL);
    add_setting(&text, SETTING_WARNING_START, front->warning_start);
    add_setting(&text, SETTING_ERROR_START, front->error_start);
    add_settings(&text, SETTING_SUPPRESS, &front->rules.suppress);
    if (front->runtime)
        add_runtime(&text, front->runtime);
    if (front->profile)
        add_profile(&text, front->profile);
    return buf_finish(&text);
}

const char *front_read_driver(const char *library)
{
    const char *text = str_starts(path_name(library), LAYER_MARK)
                           ? fs_read_text(front_settings_path(library))
                           : NULL;
    if (!text || !str_starts(text, DRIVER_KEY))
        return library;
    const char *driver = str_before(text + strlen(DRIVER_KEY), "\n");
    return sys_target()->drive_letters ? str_replace(driver, "\\", "/") : driver;
}
