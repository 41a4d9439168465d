/* What the tool, the probe and the layer (guest/layer/) must agree on. */
#ifndef LIKE_LAYER_NAMES_H
#define LIKE_LAYER_NAMES_H

/* The layer's file name contains the mark. Its settings are in a file of that name plus the
 * suffix. */
#define LAYER_MARK "ocl-setup-like"
#define LAYER_SETTINGS_SUFFIX ".txt"
/* The program that replays launches (guest/replay/) has the layer's name plus this suffix. */
#define LAYER_REPLAY_SUFFIX ".replay"

/* The settings are lines of NAME=value: these, and a profile's properties. Some may repeat.
 * guest/layer/settings.h says what they mean. */
#define SETTING_DRIVER "driver"
#define SETTING_RECORD "record"
#define SETTING_INSTALLED "installed"
#define SETTING_PRIVATE "private"
#define SETTING_LEAVES_FAULTS "leaves_faults"
#define SETTING_WARNING_START "warning_start"
#define SETTING_ERROR_START "error_start"
#define SETTING_SUPPRESS "suppress"
#define SETTING_ALLOWS "allows " /* and then a property's name */
#define SETTING_DEFAULT_LANGUAGE "default_language"
#define SETTING_ITEM_SIZE_STATUS "item_size_status"
#define SETTING_IMAGE_FORMATS "image_formats"
#define SETTING_READ_ONLY_FORMATS "read_only_formats"
#define SETTING_UNLISTED_FORMATS "unlisted_formats"
#define SETTING_SIMULATOR "simulator"
#define SETTING_LOG_VARIABLE "log_variable"
#define SETTING_COUNTS_VARIABLE "counts_variable"
#define SETTING_CHECK "check"
#define SETTING_OVERRIDE "override"
#define SETTING_REPORT "report"
#define SETTING_SANITIZE "sanitize"
#define SETTING_REPLAY_DRIVER "replay_driver"
#define SETTING_CACHE "cache"
#define SETTING_CACHE_LIMIT "cache_limit"
#define SETTING_CACHE_RUNTIME "cache_runtime"
#define SETTING_CACHE_FILE "cache_file"
#define SETTING_KEYED_BY "keyed_by"
#define SETTING_BYPASSED_BY "bypassed_by"
#define SETTING_OWN_CACHE_VARIABLE "own_cache_variable"
#define SETTING_OWN_CACHE_ENTRY "own_cache_entry"
#define SETTING_OWN_CACHE_PLACE "own_cache_place"
#define SETTING_OWN_CACHE_OFF "own_cache_off"

/* The default for --kernel-cache. Later steps get it, and so does the command of `run`. */
#define KERNEL_CACHE_VARIABLE "OCL_SETUP_KERNEL_CACHE"
/* We write only in this subfolder of the user's cache folder. Its tally file changes whenever a
 * kernel is stored. */
#define KERNELS_FOLDER "ocl-setup-kernels"
#define KERNELS_TALLY "tally"

/* `run` and the action put their record's path in this variable. A nested `run` makes its own
 * record inside that one. */
#define RECORD_VARIABLE "OCL_SETUP_RECORD"

/* The check's processes have this variable, which keeps their kernels out of every record. */
#define OWN_CHECK_VARIABLE "OCL_SETUP_OWN_CHECK"

/* The Level Zero driver (guest/level_zero/) has this mark in its file's name. It computes on the
 * OpenCL platform that the variable names, or else on the first suitable CPU device. */
#define LEVEL_ZERO_DRIVER_MARK "libze_ocl_setup"
#define LEVEL_ZERO_PLATFORM_VARIABLE "OCL_SETUP_LEVEL_ZERO_PLATFORM"
/* The prefix of the kernels that the driver adds to modules. Records leave them out. */
#define LEVEL_ZERO_OWN_KERNEL "ocl_setup_find_"
/* The driver's device is named with this prefix and the OpenCL device's name. */
#define LEVEL_ZERO_DEVICE_NAME "CPU through ocl-setup: "

/* Queries that only the layer answers, each with a text. */
enum {
    LAYER_PLATFORM_DRIVER = 0x7ee0, /* the runtime's own library */
    LAYER_DEVICE_PROFILE,           /* "NAME=value", one a line */
    LAYER_DEVICE_UNMATCHED,         /* what the runtime cannot match, one a line */
};

#endif
