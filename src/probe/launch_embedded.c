#include "base/path.h"
#include "os/fs.h"
#include "probe/launch.h"

extern const unsigned char probe_image[];
extern const size_t probe_image_size;

bool probe_launcher(const char *scratch, struct strings *argv, struct err *e)
{
    const char *program = path_join(scratch, "ocl-setup-probe");
    struct fs_output file;
    list_add(argv, program);
    return fs_create(program, true, &file, e) &&
           fs_finish(&file, fs_put(&file, probe_image, probe_image_size, e), e);
}

bool probe_serve(const struct strings *words, int *status)
{
    (void)words, (void)status;
    return false;
}
