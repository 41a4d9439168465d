/* What a loader sees: a driver whose platforms are the runtime's. */
#include "like/library/extensions.h"
#include "like/library/launch.h"
#include "like/library/settings.h"
#include "like/library/system.h"

#include <string.h>

enum { PLATFORM_VERSION = 0x0901, GET_PLATFORM_IDS = 0, UNLOAD_COMPILER = 31, MOST_PLATFORMS = 8 };

typedef void *address_getter(const char *name);
typedef int32_t platforms_getter(uint32_t room, handle *platforms, uint32_t *count);

EXPORTED address_getter clGetExtensionFunctionAddress;
EXPORTED platforms_getter clIcdGetPlatformIDsKHR;
EXPORTED int32_t clGetPlatformInfo(handle platform, uint32_t what, ANSWER);

struct runtime_functions real;
static address_getter *get_address;
static platforms_getter *get_platforms; /* NULL if the runtime cannot be used */

/* A dispatch table ends with the functions of its platform's version. */
static size_t places_in(handle platform, void **table)
{
    char version[256] = "";
    *(void **)&real.GetPlatformInfo = table[1];
    real.GetPlatformInfo(platform, PLATFORM_VERSION, sizeof version - 1, version, NULL);
    unsigned number = version_in(version);
    return number >= 300 ? 149 : number >= 210 ? 144 : number >= 200 ? 137 : 109;
}

static int32_t succeed(void)
{
    return 0;
}

static bool take_over(handle platform)
{
    void **table = *(void ***)platform;
    size_t places = places_in(platform, table);
    if (!system_make_writable(table, places * sizeof *table))
        return false;
#define KEEP(place, result, name, ...)                                                             \
    *(void **)&real.name = (place) < places ? table[place] : NULL;
#define KEEP_ORDERED(place, name, ...) KEEP(place, , name, )
#define REPLACE(place, result, name, ...)                                                          \
    if (real.name)                                                                                 \
        table[place] = (void *)like_##name;
#define REPLACE_ORDERED(place, name, ...) REPLACE(place, , name, )
    CALLED_FUNCTIONS(KEEP)
    COUNTING_FUNCTIONS(KEEP)
    IMITATING_FUNCTIONS(KEEP)
    ORDERED_FUNCTIONS(KEEP_ORDERED)
    COUNTING_FUNCTIONS(REPLACE)
    if (settings.profile) {
        IMITATING_FUNCTIONS(REPLACE)
        ORDERED_FUNCTIONS(REPLACE_ORDERED)
    }
    /* By one tag in these two places, a runtime has newer loaders do without its table. */
    if (table[GET_PLATFORM_IDS] && table[GET_PLATFORM_IDS] == table[UNLOAD_COMPILER]) {
        table[GET_PLATFORM_IDS] = (void *)clIcdGetPlatformIDsKHR;
        table[UNLOAD_COMPILER] = (void *)succeed;
    }
    return true;
}

/* Gives why it has failed, or NULL. */
static const char *open_runtime(void)
{
    handle platforms[MOST_PLATFORMS];
    uint32_t count = 0;
    if (!settings_read())
        return "its settings cannot be read";
    void *library = system_open_library(settings.driver);
    if (!library)
        return system_error();
    *(void **)&get_address = system_symbol(library, "clGetExtensionFunctionAddress");
    platforms_getter *get =
        get_address ? (platforms_getter *)get_address("clIcdGetPlatformIDsKHR") : NULL;
    if (!get || get(0, NULL, &count) != 0 || !count || count > MOST_PLATFORMS ||
        get(count, platforms, NULL) != 0)
        return "the runtime has no platform";
    for (uint32_t i = 1; i < count; i++)
        if (*(void **)platforms[i] != *(void **)platforms[0])
            return "the runtime has several dispatch tables";
    if (!take_over(platforms[0]))
        return "the runtime's dispatch table cannot be changed";
    launch_open_counter();
    get_platforms = get;
    return NULL;
}

static void start(void)
{
    const char *failure = open_runtime();
    if (failure)
        fprintf(stderr, "ocl-setup: %s offers no device: %s\n", system_own_path(), failure);
}

int32_t clIcdGetPlatformIDsKHR(uint32_t room, handle *platforms, uint32_t *count)
{
    system_once(start);
    if (!get_platforms && count)
        *count = 0;
    return get_platforms ? get_platforms(room, platforms, count) : CL_PLATFORM_NOT_FOUND;
}

int32_t clGetPlatformInfo(handle platform, uint32_t what, ANSWER)
{
    return get_platforms ? real.GetPlatformInfo(platform, what, room, value, size)
                         : CL_INVALID_PLATFORM;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    system_once(start);
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)clIcdGetPlatformIDsKHR;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)clGetPlatformInfo;
    return get_platforms && strncmp(name, "clIcd", strlen("clIcd")) != 0
               ? extension_function(name, get_address(name))
               : NULL;
}
