#include "catalog/selectors.h"

const struct selector SELECTORS[SELECTOR_COUNT] = {
    [SELECT_PYOPENCL] = {"pyopencl", "PYOPENCL_CTX PYOPENCL_TEST", "", "", "", false, NULL},
    /* Left alone, OpenCV takes only a GPU. */
    [SELECT_OPENCV] = {"OpenCV", "OPENCV_OPENCL_DEVICE", "", "", ":CPU:", false, ":GPU:"},
    /* ONEAPI_DEVICE_SELECTOR cannot tell one CPU runtime from another. This list hides only the
     * other CPU devices, so a later step can still choose a GPU. With PlatformName, SYCL would
     * print a warning in each program's output. */
    [SELECT_SYCL] = {"SYCL", "SYCL_DEVICE_ALLOWLIST", "ONEAPI_DEVICE_SELECTOR SYCL_DEVICE_FILTER",
                     "PlatformVersion:{{", "}}|DeviceType:gpu", true, NULL},
};

struct strings selector_variables(const struct selector *selector, struct selected selected)
{
    struct strings names = str_split(selector->names, " "), variables = {0};
    const char *text = selector->by_version ? selected.version : selected.platform;
    const char *after =
        selected.is_gpu && selector->after_gpu ? selector->after_gpu : selector->after;
    LIST_EACH (const char, name, &names)
        list_add(&variables, text && *text
                                 ? str_format("%s=%s%s%s", name, selector->before, text, after)
                                 : str_format("%s=", name));
    return variables;
}

struct strings selector_choosers(const struct selector *selector)
{
    return str_split(str_format("%s %s", selector->names, selector->rivals), " ");
}
