/* Reading a JSON file that a user names, or that we stored. Neither function reads more than
 * JSON_SIZE_LIMIT bytes, even of a pipe or a device, and every failure names the file. */
#ifndef OS_JSON_FILE_H
#define OS_JSON_FILE_H

#include "base/json.h"

/* The file's text as UTF-8, even if it was saved as UTF-16 or with a byte order mark. Fails with
 * ERR_DISK if the file cannot be read, and with ERR_INTEGRITY if it is over the limit. */
bool json_file_text(const char *path, const char **text, struct err *e);

/* The same, followed by json_parse_versioned. */
bool json_file_read(const char *path, int newest_format, cJSON **out, struct err *e);

/* Whether the file is torn, as a power cut may leave a file that we stored: it is empty, is zeroed,
 * or holds only the start of a format that we read. */
bool json_file_is_torn(const char *path, int newest_format);

#endif
