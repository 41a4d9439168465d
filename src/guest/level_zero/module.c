#include "guest/level_zero/module.h"

#include "guest/level_zero/build.h"
#include "guest/level_zero/link.h"
#include "guest/level_zero/variable.h"

#include <stdlib.h>

static ze_result_t add_source(struct sources *sources, const ze_module_desc_t *input,
                              ze_module_build_log_handle_t log)
{
    NEED_POINTER(input->pInputModule);
    NEED(input->inputSize, INVALID_SIZE);
    const ze_module_constants_t *constants = input->pConstants;
    const struct given_values values =
        constants ? (struct given_values){constants->numConstants, constants->pConstantIds,
                                          constants->pConstantValues}
                  : (struct given_values){0};
    bool is_native = input->format == ZE_MODULE_FORMAT_NATIVE;
    const char *problem = is_native
                              ? sources_add_binary(sources, input->pInputModule, input->inputSize)
                              : sources_add(sources, input->pInputModule, input->inputSize,
                                            input->pBuildFlags, &values);
    if (!problem)
        return ZE_RESULT_SUCCESS;
    log_add(log, "error: the %s cannot be used: %s", is_native ? "binary" : "SPIR-V", problem);
    return is_native ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

static ze_result_t add_sources(struct sources *sources, const ze_module_desc_t *description,
                               ze_module_build_log_handle_t log)
{
    const ze_module_program_exp_desc_t *several =
        chained(description->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    NEED(description->format <= ZE_MODULE_FORMAT_NATIVE, INVALID_ENUMERATION);
    if (!several)
        return add_source(sources, description, log);
    NEED_POINTER(several->inputSizes && several->pInputModules);
    NEED(several->count, INVALID_SIZE);
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; !result && i < several->count; i++) {
        ze_module_desc_t one = {
            .format = description->format,
            .inputSize = several->inputSizes[i],
            .pInputModule = several->pInputModules[i],
            .pBuildFlags = several->pBuildFlags ? several->pBuildFlags[i] : NULL,
            .pConstants = several->pConstants ? several->pConstants[i] : NULL,
        };
        result = add_source(sources, &one, log);
    }
    return result;
}

static ze_result_t destroy(ze_module_handle_t module)
{
    NEED_HANDLE(module);
    if (module->program)
        cl.ReleaseProgram(module->program);
    sources_release(&module->sources);
    sources_release(&module->linked);
    free(module);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_module_desc_t *description, ze_module_handle_t *out,
                          ze_module_build_log_handle_t *log_out)
{
    NEED_HANDLE(context && device);
    NEED_POINTER(description && out);
    struct _ze_module_build_log_handle_t log = {0};
    ze_module_handle_t module = zeroed(1, sizeof *module);
    ze_result_t result = add_sources(&module->sources, description, &log);
    if (!result && !link_is_needed(module) &&
        !(module->program = build_program(module->sources.items, module->sources.count, &log)))
        result = ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    log_hand_over(&log, log_out);
    if (result)
        destroy(module);
    *out = result ? NULL : module;
    return result;
}

static ze_result_t get_binary(ze_module_handle_t module, size_t *size, uint8_t *out)
{
    NEED_HANDLE(module);
    NEED_POINTER(size);
    *size = sources_write_binary(&module->sources, out);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_kernel_names(ze_module_handle_t module, uint32_t *count, const char **out)
{
    NEED_HANDLE(module);
    NEED_POINTER(count);
    uint32_t total = 0;
    EACH_ITEM (kernel, kernel, module) {
        if (out && total < *count)
            out[total] = kernel->name;
        total++;
    }
    list_length(count, out, total);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_module_handle_t module, ze_module_properties_t *out)
{
    NEED_HANDLE(module);
    NEED_POINTER(out);
    out->flags = module->program ? 0 : ZE_MODULE_PROPERTY_FLAG_IMPORTS;
    return ZE_RESULT_SUCCESS;
}

void module_attach(ze_dditable_t *api, ze_api_version_t version)
{
    (void)version;
    api->Module.pfnCreate = create;
    api->Module.pfnDestroy = destroy;
    api->Module.pfnDynamicLink = link_modules;
    api->Module.pfnGetNativeBinary = get_binary;
    api->Module.pfnGetKernelNames = get_kernel_names;
    api->Module.pfnGetProperties = get_properties;
    api->Module.pfnGetGlobalPointer = variable_find;
}
