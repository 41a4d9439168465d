#include "like/layer.h"

#include "base/path.h"
#include "catalog/catalog.h"
#include "like/named.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

#define DRIVER_KEY SETTING_DRIVER "="

const char *layer_library(const char *folder, const char *driver)
{
    return str_format("%s/" LAYER_MARK "-%s", folder, path_name(driver));
}

const char *layer_digest(const struct layer *layer)
{
    struct sha256 *hash = sha256_begin();
    const char *settings = layer_settings(layer);
    sha256_add(hash, layer_image, layer_image_size);
    sha256_add(hash, replay_image, replay_image_size);
    sha256_add(hash, settings, strlen(settings));
    return str_slice(sha256_end(hash), 12);
}

const char *layer_replay_program(const char *library)
{
    return str_format("%s" LAYER_REPLAY_SUFFIX, library);
}

const char *layer_settings_path(const char *library)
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

static void add_runtime(struct buf *text, const struct runtime *runtime, bool replays)
{
    const struct simulator *simulator = &runtime->simulator;
    if (!simulator->log_variable)
        return;
    add_setting(text, SETTING_SIMULATOR, str_before(runtime->title, "\r\n"));
    add_setting(text, SETTING_LOG_VARIABLE, simulator->log_variable);
    add_setting(text, SETTING_COUNTS_VARIABLE, replays ? simulator->counts_variable : NULL);
    add_settings(text, SETTING_CHECK, &simulator->checks);
    add_settings(text, SETTING_OVERRIDE, replays ? &simulator->replay : &simulator->overrides);
    add_settings(text, SETTING_REPORT, &simulator->reports);
}

static void add_cache(struct buf *text, const struct layer *layer)
{
    const struct kernel_cache *traits = &layer->runtime->kernel_cache;
    const char *driver = layer->found ? layer->found : layer->driver;
    struct strings keyed_by = str_union(&layer->runtime->settings, &traits->keyed_by);
    add_setting(text, SETTING_CACHE, path_join(layer->cache->folder, KERNELS_FOLDER));
    add_setting(text, SETTING_CACHE_LIMIT,
                str_format("%llu", (unsigned long long)layer->cache->limit));
    add_setting(text, SETTING_CACHE_RUNTIME, layer->build);
    add_setting(text, SETTING_CACHE_FILE, layer->found);
    if (traits->settings_file)
        add_setting(text, SETTING_CACHE_FILE,
                    path_join(path_parent(driver), traits->settings_file));
    add_settings(text, SETTING_KEYED_BY, &keyed_by);
    add_settings(text, SETTING_BYPASSED_BY, &traits->bypassed_by);
    add_settings(text, SETTING_OWN_CACHE_OFF, &traits->off);
    if (!traits->variable)
        return;
    add_setting(text, SETTING_OWN_CACHE_VARIABLE, traits->variable);
    add_setting(text, SETTING_OWN_CACHE_ENTRY, traits->entry_file);
    add_setting(text, SETTING_OWN_CACHE_PLACE, str_format("$%s", traits->variable));
    add_settings(text, SETTING_OWN_CACHE_PLACE, &traits->places);
}

static void add_profile(struct buf *text, const struct profile *profile)
{
    const cJSON *measured = named_measurements(profile);
    /* Each measurement's key is the name of a setting. */
    JSON_EACH (item, measured)
        add_setting(text, item->string, cJSON_GetStringValue(item));
    JSON_EACH (item, json_get(measured, "allows"))
        add_setting(text, str_format(SETTING_ALLOWS "%s", item->string), item->valuestring);
    buf_adds(text, profile_to_lines(named_completed(profile)));
}

const char *layer_settings(const struct layer *layer)
{
    struct buf text = {0};
    add_setting(&text, SETTING_DRIVER, sys_native_path(layer->driver));
    add_setting(&text, SETTING_RECORD, layer->record);
    add_setting(&text, SETTING_INSTALLED, layer->is_installed ? "" : NULL);
    add_setting(&text, SETTING_PRIVATE, layer->record_is_private ? "" : NULL);
    add_setting(&text, SETTING_LEAVES_FAULTS, layer->leaves_faults ? "" : NULL);
    add_setting(&text, SETTING_WARNING_START, layer->warning_start);
    add_setting(&text, SETTING_ERROR_START, layer->error_start);
    add_settings(&text, SETTING_SUPPRESS, &layer->rules.suppress);
    add_setting(&text, SETTING_SANITIZE, layer->sanitizes ? "" : NULL);
    add_setting(&text, SETTING_REPLAY_DRIVER, layer->simulator_driver);
    if (layer->simulator || layer->runtime)
        add_runtime(&text, layer->simulator ? layer->simulator : layer->runtime, layer->simulator);
    /* A simulator gets no cache: it compiles quickly, and needs the source to find a fault's
     * line. */
    if (layer->cache && layer->runtime && !layer->runtime->simulator.log_variable)
        add_cache(&text, layer);
    if (layer->profile)
        add_profile(&text, layer->profile);
    return buf_finish(&text);
}

const char *layer_read_driver(const char *library)
{
    const char *text = str_starts(path_name(library), LAYER_MARK)
                           ? fs_read_text(layer_settings_path(library))
                           : NULL;
    if (!text || !str_starts(text, DRIVER_KEY))
        return library;
    const char *driver = str_before(text + strlen(DRIVER_KEY), "\n");
    return sys_target()->drive_letters ? str_replace(driver, "\\", "/") : driver;
}
