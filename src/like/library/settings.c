#include "like/library/settings.h"

#include "like/library/system.h"
#include "like/library/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct settings settings = {.line_start = ""};

unsigned version_in(const char *text)
{
    char *end = NULL;
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &end, 10);
    return (unsigned)(100 * major + (*end == '.' ? 10 * strtoul(end + 1, NULL, 10) : 0));
}

bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static void take(const char *name, char *value, struct text *profile)
{
    if (strcmp(name, "driver") == 0)
        settings.driver = value;
    if (strcmp(name, "counter") == 0)
        settings.counter = value;
    if (strcmp(name, "line_start") == 0)
        settings.line_start = value;
    if (strcmp(name, "refusals") == 0)
        settings.refusals = value;
    for (size_t i = 0; i < PROPERTY_COUNT; i++) {
        if (strcmp(name, PROPERTY_TABLE[i].name) != 0)
            continue;
        text_add(profile, "%s=%s\n", name, value);
        settings.texts[i] = value;
        settings.numbers[i] = strtoull(value, NULL, 10);
        for (size_t k = 0; i == DEVICE_MAX_WORK_ITEM_SIZES && k < 3; k++)
            settings.item_sizes[k] = strtoull(value, &value, 10);
    }
}

bool settings_read(void)
{
    static struct text content, profile;
    struct text path = {0};
    text_add(&path, "%s" LIKE_SETTINGS_SUFFIX, system_own_path());
    FILE *file = system_open_file(path.data, "rb");
    free(path.data);
    if (!file)
        return false;
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        text_add_bytes(&content, block, size);
    fclose(file);
    for (char *line = content.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        char *value = line + strcspn(line, "=\n");
        *end = *value = '\0';
        take(line, value + (value < end), &profile);
    }
    const char *const *texts = settings.texts;
    if (texts[DEVICE_NAME] && texts[DEVICE_VERSION] && texts[DEVICE_OPENCL_C_VERSION] &&
        texts[DEVICE_EXTENSIONS]) {
        settings.profile = profile.data;
        settings.version = version_in(texts[DEVICE_VERSION]);
        settings.language = version_in(texts[DEVICE_OPENCL_C_VERSION]);
    }
    return settings.driver && settings.profile == profile.data;
}

bool serves_sycl(void)
{
    static atomic_bool found;
    if (!found && (system_has_library("ur_loader") || system_has_library("omptarget")))
        found = true;
    return found;
}

uint64_t profile_number(enum property_index index)
{
    enum property_rule rule = PROPERTY_TABLE[index].rule;
    bool is_lifted = (rule == RULE_FEATURE || rule == RULE_SYCL_BITS) && serves_sycl();
    return settings.texts[index] && !is_lifted ? settings.numbers[index] : UINT64_MAX;
}

bool profile_has_extension(const char *name)
{
    return strcmp(name, "cl_khr_icd") == 0 || is_listed(settings.texts[DEVICE_EXTENSIONS], name) ||
           (strcmp(name, "cl_khr_fp64") != 0 && serves_sycl());
}

bool profile_has_feature(const char *name)
{
    const char *features = settings.texts[DEVICE_OPENCL_C_FEATURES];
    if (strcmp(name, "__opencl_c_fp64") == 0)
        return profile_has_extension("cl_khr_fp64");
    if (strstr(name, "image") && !profile_number(DEVICE_IMAGE_SUPPORT))
        return false;
    return !features || is_listed(features, name) || serves_sycl();
}

bool profile_has_il(void)
{
    const char *formats = settings.texts[DEVICE_IL_VERSION];
    return (formats && *formats) || serves_sycl();
}

bool profile_has_version(unsigned version)
{
    return settings.version >= version || serves_sycl();
}
