/* The library that an .icd file names in place of a runtime, to make its device behave like a GPU
 * or to count kernels. It runs inside the user's program.
 *
 * It loads the runtime and replaces entries in that runtime's own dispatch table. So it works under
 * any loader, and every object stays the runtime's own. docs/like.md says what it imitates.
 *
 * This file has the part of OpenCL that it uses, so that building needs no OpenCL headers. */
#ifndef LIKE_LIBRARY_API_H
#define LIKE_LIBRARY_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *handle;

enum {
    CL_DEVICE_NOT_FOUND = -1,
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_RESOURCES = -5,
    CL_MISALIGNED_SUB_BUFFER_OFFSET = -13,
    CL_INVALID_VALUE = -30,
    CL_INVALID_PLATFORM = -32,
    CL_INVALID_QUEUE_PROPERTIES = -35,
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    CL_INVALID_IMAGE_SIZE = -40,
    CL_INVALID_WORK_GROUP_SIZE = -54,
    CL_INVALID_WORK_ITEM_SIZE = -55,
    CL_INVALID_OPERATION = -59,
    CL_INVALID_BUFFER_SIZE = -61,
    CL_INVALID_PIPE_SIZE = -69,
    CL_PLATFORM_NOT_FOUND = -1001,
};

struct image_shape {
    uint32_t type;
    size_t width, height, depth, layers, row_pitch, slice_pitch;
    uint32_t levels, samples;
    handle buffer;
};

typedef void build_callback(handle program, void *data);
typedef void event_callback(handle event, int32_t status, void *data);
typedef void memory_callback(handle memory, void *data);

#define UNWRAP(...) __VA_ARGS__
/* The last parameters of every query, and of every command. */
#define ANSWER size_t room, void *value, size_t *size
#define WAITS uint32_t count, const handle *waits, handle *event
#define REGION const size_t *origin, const size_t *region
#define RECTANGLE                                                                                  \
    const size_t *origin, const size_t *host_origin, const size_t *region, size_t row,             \
        size_t slice, size_t host_row, size_t host_slice
#define BUILD handle program, uint32_t count, const handle *devices, const char *options

/* X(place in the dispatch table, result, name, parameters) */
#define CALLED_FUNCTIONS(X)                                                                        \
    X(8, int32_t, GetContextInfo, (handle context, uint32_t what, ANSWER))                         \
    X(12, int32_t, GetCommandQueueInfo, (handle queue, uint32_t what, ANSWER))                     \
    X(18, int32_t, ReleaseMemObject, (handle memory))                                              \
    X(21, int32_t, GetImageInfo, (handle image, uint32_t what, ANSWER))                            \
    X(29, int32_t, ReleaseProgram, (handle program))                                               \
    X(39, int32_t, GetKernelInfo, (handle kernel, uint32_t what, ANSWER))                          \
    X(83, int32_t, SetMemObjectDestructorCallback,                                                 \
      (handle memory, memory_callback * callback, void *data))                                     \
    X(84, handle, CreateUserEvent, (handle context, int32_t * status))                             \
    X(85, int32_t, SetUserEventStatus, (handle event, int32_t status))                             \
    X(101, int32_t, GetKernelArgInfo, (handle kernel, uint32_t index, uint32_t what, ANSWER))

/* These are replaced even with no profile. */
#define COUNTING_FUNCTIONS(X)                                                                      \
    X(59, int32_t, EnqueueNDRangeKernel,                                                           \
      (handle queue, handle kernel, uint32_t dimensions, const size_t *offset,                     \
       const size_t *global, const size_t *local, WAITS))                                          \
    X(60, int32_t, EnqueueTask, (handle queue, handle kernel, WAITS))                              \
    X(107, void *, GetExtensionFunctionAddressForPlatform, (handle platform, const char *name))

#define IMITATING_FUNCTIONS(X)                                                                     \
    X(1, int32_t, GetPlatformInfo, (handle platform, uint32_t what, ANSWER))                       \
    X(2, int32_t, GetDeviceIDs,                                                                    \
      (handle platform, uint64_t type, uint32_t room, handle * devices, uint32_t * count))         \
    X(3, int32_t, GetDeviceInfo, (handle device, uint32_t what, ANSWER))                           \
    X(5, handle, CreateContextFromType,                                                            \
      (const intptr_t *properties, uint64_t type, void *callback, void *data, int32_t *status))    \
    X(9, handle, CreateCommandQueue,                                                               \
      (handle context, handle device, uint64_t flags, int32_t * status))                           \
    X(11, int32_t, ReleaseCommandQueue, (handle queue))                                            \
    X(14, handle, CreateBuffer,                                                                    \
      (handle context, uint64_t flags, size_t size, void *host, int32_t *status))                  \
    X(15, handle, CreateImage2D,                                                                   \
      (handle context, uint64_t flags, const uint32_t *format, size_t width, size_t height,        \
       size_t row, void *host, int32_t *status))                                                   \
    X(16, handle, CreateImage3D,                                                                   \
      (handle context, uint64_t flags, const uint32_t *format, size_t width, size_t height,        \
       size_t depth, size_t row, size_t slice, void *host, int32_t *status))                       \
    X(19, int32_t, GetSupportedImageFormats,                                                       \
      (handle context, uint64_t flags, uint32_t type, uint32_t room, void *formats,                \
       uint32_t *count))                                                                           \
    X(20, int32_t, GetMemObjectInfo, (handle memory, uint32_t what, ANSWER))                       \
    X(22, handle, CreateSampler,                                                                   \
      (handle context, uint32_t normalized, uint32_t addressing, uint32_t filter,                  \
       int32_t * status))                                                                          \
    X(26, handle, CreateProgramWithSource,                                                         \
      (handle context, uint32_t count, const char **texts, const size_t *lengths,                  \
       int32_t *status))                                                                           \
    X(30, int32_t, BuildProgram, (BUILD, build_callback * callback, void *data))                   \
    X(32, int32_t, GetProgramInfo, (handle program, uint32_t what, ANSWER))                        \
    X(33, int32_t, GetProgramBuildInfo, (handle program, handle device, uint32_t what, ANSWER))    \
    X(34, handle, CreateKernel, (handle program, const char *name, int32_t *status))               \
    X(35, int32_t, CreateKernelsInProgram,                                                         \
      (handle program, uint32_t room, handle * kernels, uint32_t * count))                         \
    X(36, int32_t, RetainKernel, (handle kernel))                                                  \
    X(37, int32_t, ReleaseKernel, (handle kernel))                                                 \
    X(38, int32_t, SetKernelArg, (handle kernel, uint32_t index, size_t size, const void *value))  \
    X(40, int32_t, GetKernelWorkGroupInfo, (handle kernel, handle device, uint32_t what, ANSWER))  \
    X(41, int32_t, WaitForEvents, (uint32_t count, const handle *events))                          \
    X(42, int32_t, GetEventInfo, (handle event, uint32_t what, ANSWER))                            \
    X(43, int32_t, RetainEvent, (handle event))                                                    \
    X(44, int32_t, ReleaseEvent, (handle event))                                                   \
    X(47, int32_t, Finish, (handle queue))                                                         \
    X(48, int32_t, EnqueueReadBuffer,                                                              \
      (handle queue, handle buffer, uint32_t blocking, size_t offset, size_t size, void *host,     \
       WAITS))                                                                                     \
    X(49, int32_t, EnqueueWriteBuffer,                                                             \
      (handle queue, handle buffer, uint32_t blocking, size_t offset, size_t size,                 \
       const void *host, WAITS))                                                                   \
    X(51, int32_t, EnqueueReadImage,                                                               \
      (handle queue, handle image, uint32_t blocking, REGION, size_t row, size_t slice,            \
       void *host, WAITS))                                                                         \
    X(52, int32_t, EnqueueWriteImage,                                                              \
      (handle queue, handle image, uint32_t blocking, REGION, size_t row, size_t slice,            \
       const void *host, WAITS))                                                                   \
    X(56, void *, EnqueueMapBuffer,                                                                \
      (handle queue, handle buffer, uint32_t blocking, uint64_t flags, size_t offset, size_t size, \
       WAITS, int32_t * status))                                                                   \
    X(57, void *, EnqueueMapImage,                                                                 \
      (handle queue, handle image, uint32_t blocking, uint64_t flags, REGION, size_t * row,        \
       size_t * slice, WAITS, int32_t * status))                                                   \
    X(58, int32_t, EnqueueUnmapMemObject, (handle queue, handle memory, void *view, WAITS))        \
    X(61, int32_t, EnqueueNativeKernel,                                                            \
      (handle queue, void *function, void *arguments, size_t size, uint32_t buffer_count,          \
       const handle *buffers, const void **places, WAITS))                                         \
    X(63, int32_t, EnqueueWaitForEvents, (handle queue, uint32_t count, const handle *waits))      \
    X(81, int32_t, SetEventCallback,                                                               \
      (handle event, int32_t status, event_callback * callback, void *data))                       \
    X(82, handle, CreateSubBuffer,                                                                 \
      (handle buffer, uint64_t flags, uint32_t type, const size_t *region, int32_t *status))       \
    X(86, int32_t, EnqueueReadBufferRect,                                                          \
      (handle queue, handle buffer, uint32_t blocking, RECTANGLE, void *host, WAITS))              \
    X(87, int32_t, EnqueueWriteBufferRect,                                                         \
      (handle queue, handle buffer, uint32_t blocking, RECTANGLE, const void *host, WAITS))        \
    X(93, int32_t, CreateSubDevices,                                                               \
      (handle device, const intptr_t *properties, uint32_t room, handle *devices,                  \
       uint32_t *count))                                                                           \
    X(96, handle, CreateImage,                                                                     \
      (handle context, uint64_t flags, const uint32_t *format, const struct image_shape *shape,    \
       void *host, int32_t *status))                                                               \
    X(97, handle, CreateProgramWithBuiltInKernels,                                                 \
      (handle context, uint32_t count, const handle *devices, const char *names, int32_t *status)) \
    X(98, int32_t, CompileProgram,                                                                 \
      (BUILD, uint32_t header_count, const handle *headers, const char **names,                    \
       build_callback *callback, void *data))                                                      \
    X(123, handle, CreateCommandQueueWithProperties,                                               \
      (handle context, handle device, const uint64_t *properties, int32_t *status))                \
    X(124, handle, CreatePipe,                                                                     \
      (handle context, uint64_t flags, uint32_t packet, uint32_t packets, const void *properties,  \
       int32_t *status))                                                                           \
    X(126, void *, SVMAlloc, (handle context, uint64_t flags, size_t size, uint32_t alignment))    \
    X(129, int32_t, EnqueueSVMMemcpy,                                                              \
      (handle queue, uint32_t blocking, void *to, const void *from, size_t size, WAITS))           \
    X(131, int32_t, EnqueueSVMMap,                                                                 \
      (handle queue, uint32_t blocking, uint64_t flags, void *memory, size_t size, WAITS))         \
    X(134, int32_t, SetKernelArgSVMPointer, (handle kernel, uint32_t index, const void *pointer))  \
    X(135, int32_t, SetKernelExecInfo,                                                             \
      (handle kernel, uint32_t what, size_t size, const void *value))                              \
    X(137, handle, CloneKernel, (handle kernel, int32_t * status))                                 \
    X(138, handle, CreateProgramWithIL,                                                            \
      (handle context, const void *module, size_t size, int32_t *status))                          \
    X(142, int32_t, GetKernelSubGroupInfo,                                                         \
      (handle kernel, handle device, uint32_t what, size_t input_size, const void *input, ANSWER)) \
    X(146, handle, CreateBufferWithProperties,                                                     \
      (handle context, const uint64_t *properties, uint64_t flags, size_t size, void *host,        \
       int32_t *status))                                                                           \
    X(147, handle, CreateImageWithProperties,                                                      \
      (handle context, const uint64_t *properties, uint64_t flags, const uint32_t *format,         \
       const struct image_shape *shape, void *host, int32_t *status))

/* Commands of which only the order matters: X(place, name, parameters, arguments). Each has a queue
 * before those, and WAITS after them. */
#define ORDERED_FUNCTIONS(X)                                                                       \
    X(50, EnqueueCopyBuffer, (handle a, handle b, size_t c, size_t d, size_t e, ),                 \
      (a, b, c, d, e, ))                                                                           \
    X(53, EnqueueCopyImage, (handle a, handle b, void *c, void *d, void *e, ), (a, b, c, d, e, ))  \
    X(54, EnqueueCopyImageToBuffer, (handle a, handle b, void *c, void *d, size_t e, ),            \
      (a, b, c, d, e, ))                                                                           \
    X(55, EnqueueCopyBufferToImage, (handle a, handle b, size_t c, void *d, void *e, ),            \
      (a, b, c, d, e, ))                                                                           \
    X(88, EnqueueCopyBufferRect, (handle a, handle b, RECTANGLE, ),                                \
      (a, b, origin, host_origin, region, row, slice, host_row, host_slice, ))                     \
    X(102, EnqueueFillBuffer, (handle a, void *b, size_t c, size_t d, size_t e, ),                 \
      (a, b, c, d, e, ))                                                                           \
    X(103, EnqueueFillImage, (handle a, void *b, REGION, ), (a, b, origin, region, ))              \
    X(104, EnqueueMigrateMemObjects, (uint32_t a, void *b, uint64_t c, ), (a, b, c, ))             \
    X(105, EnqueueMarkerWithWaitList, (), ())                                                      \
    X(106, EnqueueBarrierWithWaitList, (), ())                                                     \
    X(128, EnqueueSVMFree, (uint32_t a, void *b, void *c, void *d, ), (a, b, c, d, ))              \
    X(130, EnqueueSVMMemFill, (void *a, void *b, size_t c, size_t d, ), (a, b, c, d, ))            \
    X(132, EnqueueSVMUnmap, (void *a, ), (a, ))                                                    \
    X(139, EnqueueSVMMigrateMem, (uint32_t a, void *b, void *c, uint64_t d, ), (a, b, c, d, ))

/* The runtime's own functions. One that is newer than the runtime is NULL, and is not replaced. */
extern struct runtime_functions {
#define FIELD(place, result, name, parameters) result(*name) parameters;
#define ORDERED_FIELD(place, name, parameters, arguments)                                          \
    int32_t (*name)(handle queue, UNWRAP parameters WAITS);
    CALLED_FUNCTIONS(FIELD)
    COUNTING_FUNCTIONS(FIELD)
    IMITATING_FUNCTIONS(FIELD)
    ORDERED_FUNCTIONS(ORDERED_FIELD)
} real;

/* Ours. */
#define DECLARE(place, result, name, parameters) result like_##name parameters;
#define DECLARE_ORDERED(place, name, parameters, arguments)                                        \
    int32_t like_##name(handle queue, UNWRAP parameters WAITS);
COUNTING_FUNCTIONS(DECLARE)
IMITATING_FUNCTIONS(DECLARE)
ORDERED_FUNCTIONS(DECLARE_ORDERED)

#endif
