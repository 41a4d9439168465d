#include "like/front.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

#define DRIVER_KEY "driver="

const char *front_library(const char *folder, const char *driver)
{
    return str_format("%s/" LIKE_MARK "-%s", folder, path_name(driver));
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
    return str_format("%s" LIKE_SETTINGS_SUFFIX, library);
}

const char *front_settings(const struct front *front)
{
    const char *const lines[][2] = {{DRIVER_KEY, sys_native_path(front->driver)},
                                    {"counter=", front->counter},
                                    {"refusals=", front->refusals},
                                    {"line_start=", front->line_start}};
    struct buf text = {0};
    for (size_t i = 0; i < COUNT(lines); i++)
        if (lines[i][1])
            buf_addf(&text, "%s%s\n", lines[i][0], lines[i][1]);
    buf_adds(&text, profile_to_lines(front->profile));
    return buf_finish(&text);
}

const char *front_read_driver(const char *library)
{
    const char *text = str_starts(path_name(library), LIKE_MARK)
                           ? fs_read_text(front_settings_path(library))
                           : NULL;
    if (!text || !str_starts(text, DRIVER_KEY))
        return library;
    const char *driver = str_before(text + strlen(DRIVER_KEY), "\n");
    return sys_target()->drive_letters ? str_replace(driver, "\\", "/") : driver;
}
