#include "guest/level_zero/variable.h"

#include "guest/level_zero/module.h"
#include "guest/level_zero/spirv_finders.h"

#include <string.h>

static cl_int run_finder(cl_kernel finder, void **place)
{
    cl_event done = NULL;
    cl_int status = cl.clSetKernelArgMemPointerINTEL(finder, 0, place);
    if (status || (status = cl.EnqueueNDRangeKernel(opencl_own_queue(), finder, 1, NULL,
                                                    &(size_t){1}, &(size_t){1}, 0, NULL, &done)))
        return status;
    status = cl.WaitForEvents(1, &done);
    cl.ReleaseEvent(done);
    return status;
}

static cl_int ask_finder(cl_program program, const char *name, void **address)
{
    cl_int status = CL_SUCCESS;
    cl_kernel finder = cl.CreateKernel(program, name, &status);
    if (!finder)
        return status;
    void **place = cl.clHostMemAllocINTEL(cl.context, NULL, sizeof *place, 0, &status);
    if (place) {
        status = run_finder(finder, place);
        *address = *place;
        cl.clMemBlockingFreeINTEL(cl.context, place);
    }
    cl.ReleaseKernel(finder);
    return status;
}

static ze_result_t locate(ze_module_handle_t module, const struct source *source,
                          const struct spirv_symbol *variable, size_t *size, void **address)
{
    char finder[FINDER_NAME_ROOM];
    module->is_used = true;
    if (cl.find_variable)
        return cl.find_variable(cl.device, module->program, variable->name, size, address)
                   ? ZE_RESULT_ERROR_INVALID_GLOBAL_NAME
                   : ZE_RESULT_SUCCESS;
    if (!finder_name(source, variable, finder) || !(*size = variable->size))
        return UNSUPPORTED("on this runtime, the address of a constant or of a static variable");
    return opencl_result(ask_finder(module->program, finder, address));
}

ze_result_t variable_find(ze_module_handle_t module, const char *name, size_t *size_out, void **out)
{
    NEED_HANDLE(module);
    NEED_POINTER(name);
    NEED(module->program, INVALID_MODULE_UNLINKED);
    EACH_ITEM (symbol, symbol, module) {
        if (!symbol->is_variable || symbol->is_import ||
            (strcmp(symbol->name, name) != 0 &&
             (!symbol->host_name || strcmp(symbol->host_name, name) != 0)))
            continue;
        size_t size = 0;
        void *address = NULL;
        ze_result_t result = locate(module, source_symbol, symbol, &size, &address);
        if (!result && size_out)
            *size_out = size;
        if (!result && out)
            *out = address;
        return result;
    }
    return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
}
