/* The functions that enqueue a command, for stages that treat many of them alike. Each row is
 * X(name, parameters, arguments). Both lists leave out the queue, which comes first, and the
 * events, which come last. */
#ifndef GUEST_LAYER_COMMANDS_H
#define GUEST_LAYER_COMMANDS_H

#include "guest/layer/api.h"

#define RECTANGLE_PARAMETERS                                                                       \
    const size_t *origin, const size_t *other_origin, const size_t *region, size_t row_pitch,      \
        size_t slice_pitch, size_t other_row_pitch, size_t other_slice_pitch
#define RECTANGLE                                                                                  \
    origin, other_origin, region, row_pitch, slice_pitch, other_row_pitch, other_slice_pitch

/* Commands that reach the host's memory. Each has a parameter `blocking`. */
#define READ_COMMANDS(X)                                                                           \
    X(clEnqueueReadBuffer,                                                                         \
      (cl_mem mem, cl_bool blocking, size_t offset, size_t size, void *ptr, ),                     \
      (mem, blocking, offset, size, ptr, ))                                                        \
    X(clEnqueueReadBufferRect, (cl_mem mem, cl_bool blocking, RECTANGLE_PARAMETERS, void *ptr, ),  \
      (mem, blocking, RECTANGLE, ptr, ))                                                           \
    X(clEnqueueReadImage,                                                                          \
      (cl_mem mem, cl_bool blocking, const size_t *origin, const size_t *region, size_t row_pitch, \
       size_t slice_pitch, void *ptr, ),                                                           \
      (mem, blocking, origin, region, row_pitch, slice_pitch, ptr, ))
#define WRITE_COMMANDS(X)                                                                          \
    X(clEnqueueWriteBuffer,                                                                        \
      (cl_mem mem, cl_bool blocking, size_t offset, size_t size, const void *ptr, ),               \
      (mem, blocking, offset, size, ptr, ))                                                        \
    X(clEnqueueWriteBufferRect,                                                                    \
      (cl_mem mem, cl_bool blocking, RECTANGLE_PARAMETERS, const void *ptr, ),                     \
      (mem, blocking, RECTANGLE, ptr, ))                                                           \
    X(clEnqueueWriteImage,                                                                         \
      (cl_mem mem, cl_bool blocking, const size_t *origin, const size_t *region, size_t row_pitch, \
       size_t slice_pitch, const void *ptr, ),                                                     \
      (mem, blocking, origin, region, row_pitch, slice_pitch, ptr, ))
#define SVM_TRANSFER_COMMANDS(X)                                                                   \
    X(clEnqueueSVMMemcpy, (cl_bool blocking, void *dst, const void *src, size_t size, ),           \
      (blocking, dst, src, size, ))                                                                \
    X(clEnqueueSVMMap, (cl_bool blocking, cl_map_flags flags, void *ptr, size_t size, ),           \
      (blocking, flags, ptr, size, ))
#define TRANSFER_COMMANDS(X) READ_COMMANDS(X) WRITE_COMMANDS(X) SVM_TRANSFER_COMMANDS(X)

/* Commands that never block. */
#define SVM_DEVICE_COMMANDS(X)                                                                     \
    X(clEnqueueSVMFree, (cl_uint count, void **pointers, svm_callback notify, void *user_data, ),  \
      (count, pointers, notify, user_data, ))                                                      \
    X(clEnqueueSVMMemFill, (void *ptr, const void *pattern, size_t pattern_size, size_t size, ),   \
      (ptr, pattern, pattern_size, size, ))                                                        \
    X(clEnqueueSVMUnmap, (void *ptr, ), (ptr, ))                                                   \
    X(clEnqueueSVMMigrateMem,                                                                      \
      (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags, ), \
      (count, pointers, sizes, flags, ))
#define DEVICE_COMMANDS(X)                                                                         \
    SVM_DEVICE_COMMANDS(X)                                                                         \
    X(clEnqueueNDRangeKernel,                                                                      \
      (cl_kernel kernel, cl_uint work_dim, const size_t *offset, const size_t *global,             \
       const size_t *local, ),                                                                     \
      (kernel, work_dim, offset, global, local, ))                                                 \
    X(clEnqueueTask, (cl_kernel kernel, ), (kernel, ))                                             \
    X(clEnqueueNativeKernel,                                                                       \
      (native_kernel function, void *args, size_t size, cl_uint num_mems, const cl_mem *mems,      \
       const void **locations, ),                                                                  \
      (function, args, size, num_mems, mems, locations, ))                                         \
    X(clEnqueueCopyBuffer,                                                                         \
      (cl_mem src, cl_mem dst, size_t src_offset, size_t dst_offset, size_t size, ),               \
      (src, dst, src_offset, dst_offset, size, ))                                                  \
    X(clEnqueueCopyBufferRect, (cl_mem src, cl_mem dst, RECTANGLE_PARAMETERS, ),                   \
      (src, dst, RECTANGLE, ))                                                                     \
    X(clEnqueueCopyImage,                                                                          \
      (cl_mem src, cl_mem dst, const size_t *src_origin, const size_t *dst_origin,                 \
       const size_t *region, ),                                                                    \
      (src, dst, src_origin, dst_origin, region, ))                                                \
    X(clEnqueueCopyImageToBuffer,                                                                  \
      (cl_mem src, cl_mem dst, const size_t *origin, const size_t *region, size_t offset, ),       \
      (src, dst, origin, region, offset, ))                                                        \
    X(clEnqueueCopyBufferToImage,                                                                  \
      (cl_mem src, cl_mem dst, size_t offset, const size_t *origin, const size_t *region, ),       \
      (src, dst, offset, origin, region, ))                                                        \
    X(clEnqueueFillBuffer,                                                                         \
      (cl_mem mem, const void *pattern, size_t pattern_size, size_t offset, size_t size, ),        \
      (mem, pattern, pattern_size, offset, size, ))                                                \
    X(clEnqueueFillImage,                                                                          \
      (cl_mem mem, const void *color, const size_t *origin, const size_t *region, ),               \
      (mem, color, origin, region, ))                                                              \
    X(clEnqueueUnmapMemObject, (cl_mem mem, void *ptr, ), (mem, ptr, ))                            \
    X(clEnqueueMigrateMemObjects,                                                                  \
      (cl_uint num_mems, const cl_mem *mems, cl_mem_migration_flags flags, ),                      \
      (num_mems, mems, flags, ))                                                                   \
    X(clEnqueueMarkerWithWaitList, (), ())                                                         \
    X(clEnqueueBarrierWithWaitList, (), ())

/* Commands that return a pointer, and take `errcode_ret` after the events. */
#define MAP_COMMANDS(X)                                                                            \
    X(clEnqueueMapBuffer,                                                                          \
      (cl_mem mem, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size, ),            \
      (mem, blocking, flags, offset, size, ))                                                      \
    X(clEnqueueMapImage,                                                                           \
      (cl_mem mem, cl_bool blocking, cl_map_flags flags, const size_t *origin,                     \
       const size_t *region, size_t *row_pitch, size_t *slice_pitch, ),                            \
      (mem, blocking, flags, origin, region, row_pitch, slice_pitch, ))

/* As an X in an attach function: replaces a row's function with the stage's own, on_NAME. */
#define REPLACE_COMMAND(name, parameters, arguments) REPLACE(api->core.name, on_##name);

#endif
