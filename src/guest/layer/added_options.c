#include "guest/layer/added_options.h"

#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

cl_int added_options_hide(const struct api *next, const char *added, cl_program program,
                          cl_device_id device, cl_program_build_info name, QUERY_PARAMETERS)
{
    struct text options = {0};
    if (name == CL_PROGRAM_BUILD_OPTIONS)
        ASK(&options, next->core.clGetProgramBuildInfo, program, device, name);
    char *ours = options.data ? strstr(options.data, added) : NULL;
    if (ours) {
        *ours = '\0';
        return answer_text(&options, QUERY);
    }
    free(options.data);
    return next->core.clGetProgramBuildInfo(program, device, name, QUERY);
}
