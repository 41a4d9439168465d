#include "host/cpu.h"

#include "os/fs.h"
#include "os/sys.h"

#include <string.h>

struct cpu host_cpu(void)
{
    struct cpu cpu = {.model = sys_env("PROCESSOR_IDENTIFIER")};
    const char *file = sys_target()->cpu_info_file;
    struct strings lines = str_split(file ? fs_read_text(file) : NULL, "\n");
    LIST_EACH (const char, line, &lines) {
        const char *colon = strchr(line, ':');
        if (colon && !cpu.model && (str_starts(line, "model name") || str_starts(line, "CPU part")))
            cpu.model = str_trim(colon + 1);
        if (colon && !cpu.features.count &&
            (str_starts(line, "flags") || str_starts(line, "Features")))
            cpu.features = str_split(colon + 1, " ");
    }
    cpu.model = cpu.model ? cpu.model : "unknown";
    return cpu;
}
