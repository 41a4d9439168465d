#include "app/kit.h"

#include "base/path.h"
#include "host/libraries.h"
#include "os/fs.h"

struct kit kit_installed(const struct receipt *receipt)
{
    return (struct kit){receipt->tree, path_join(receipt->tree, "include"),
                        receipt_library(receipt)};
}

struct kit kit_of_the_machine(void)
{
    struct strings libraries = host_find_libraries("libOpenCL.so");
    LIST_EACH (const char, library, &libraries)
        if (path_within(fs_resolve(library), "/usr") && !path_within(library, "/usr/local") &&
            fs_kind_followed("/usr/include/CL/cl.h") == FS_FILE)
            return (struct kit){"/usr", "/usr/include", library};
    return (struct kit){0};
}
