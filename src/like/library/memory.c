#include "like/library/memory.h"

#include "like/library/mapping.h"
#include "like/library/refusal.h"
#include "like/library/system.h"
#include "like/library/text.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { USE_HOST = 1 << 3, ALLOC_HOST = 1 << 4, COPY_HOST = 1 << 5, HOST_ACCESS = 7 << 7 };
enum {
    MEM_SIZE = 0x1102,
    MEM_HOST_PTR,
    MEM_MAP_COUNT,
    MEM_USES_SVM = 0x1109,
    IMAGE_ELEMENT_SIZE = 0x1111
};
enum {
    IMAGE_2D = 0x10f1,
    IMAGE_3D,
    IMAGE_2D_ARRAY,
    IMAGE_1D_BUFFER = 0x10f6,
    REGION_OF_BUFFER = 0x1220
};
enum { PAGE = 4096 };

static struct records memories;
static _Atomic uint64_t charged;
static atomic_bool has_svm;

void memory_expect_svm(void)
{
    has_svm = true;
}

struct memory *memory_find(handle object)
{
    system_lock();
    struct memory *memory = records_find(&memories, object);
    system_unlock();
    return memory;
}

char *memory_on_host(struct memory *memory)
{
    struct memory *whole = memory->whole;
    if (whole->host)
        return whole->host + memory->offset;
    system_lock();
    if (!whole->mirror)
        whole->mirror = zeroed(whole->size + PAGE);
    char *start = whole->mirror + -(uintptr_t)whole->mirror % PAGE;
    system_unlock();
    return start + memory->offset;
}

int32_t memory_allows_read(handle object)
{
    const struct memory *memory = memory_find(object);
    return memory && memory->host_may_not_read ? CL_INVALID_OPERATION : 0;
}

static void forget(handle object, void *unused)
{
    (void)unused;
    system_lock();
    mapping_drop_all(object);
    struct memory *memory = records_take(&memories, object);
    system_unlock();
    charged -= memory->charge;
    free(memory->mirror);
    free(memory);
}

static handle remember(handle object, struct memory facts)
{
    if (!object)
        return NULL;
    struct memory *memory = zeroed(sizeof *memory);
    *memory = facts;
    memory->record.object = object;
    memory->whole = facts.whole ? facts.whole : memory;
    charged += facts.charge;
    system_lock();
    records_add(&memories, &memory->record);
    system_unlock();
    real.SetMemObjectDestructorCallback(object, forget, NULL);
    return object;
}

/* Flags that contradict each other stay, for the runtime to refuse. */
static uint64_t runtime_flags(uint64_t flags, void *host, struct memory *facts)
{
    if ((flags & (USE_HOST | ALLOC_HOST | COPY_HOST)) == USE_HOST) {
        facts->host = host;
        flags ^= USE_HOST | COPY_HOST;
    }
    facts->host_may_not_read |= (flags & HOST_ACCESS) == MEM_HOST_WRITE_ONLY;
    return (flags & HOST_ACCESS) == MEM_HOST_WRITE_ONLY ? flags ^ MEM_HOST_WRITE_ONLY : flags;
}

static int32_t allows_size(const char *call, uint64_t size)
{
    int32_t status =
        within(DEVICE_MAX_MEM_ALLOC_SIZE, size, call, "the size", CL_INVALID_BUFFER_SIZE);
    return status ? status
                  : within(DEVICE_GLOBAL_MEM_SIZE, charged + size, call, "the memory in use",
                           CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

static handle create_buffer(handle context, const uint64_t *properties, uint64_t flags, size_t size,
                            void *host, int32_t *status)
{
    return properties
               ? real.CreateBufferWithProperties(context, properties, flags, size, host, status)
               : real.CreateBuffer(context, flags, size, host, status);
}

handle like_CreateBufferWithProperties(handle context, const uint64_t *properties, uint64_t flags,
                                       size_t size, void *host, int32_t *status)
{
    struct memory facts = {.size = size, .charge = size};
    if (fails(status, allows_size("clCreateBuffer", size)))
        return NULL;
    /* SYCL copies a buffer back only as far as it knows the device to need that. */
    if (serves_sycl())
        return create_buffer(context, properties, flags, size, host, status);
    if ((flags & USE_HOST) && has_svm) {
        uint32_t is_svm = false;
        handle buffer = create_buffer(context, properties, flags, size, host, status);
        if (!buffer ||
            (real.GetMemObjectInfo(buffer, MEM_USES_SVM, sizeof is_svm, &is_svm, NULL) == 0 &&
             is_svm))
            return buffer;
        real.ReleaseMemObject(buffer);
    }
    flags = runtime_flags(flags, host, &facts);
    return remember(create_buffer(context, properties, flags, size, host, status), facts);
}

handle like_CreateBuffer(handle context, uint64_t flags, size_t size, void *host, int32_t *status)
{
    return like_CreateBufferWithProperties(context, NULL, flags, size, host, status);
}

handle like_CreateSubBuffer(handle buffer, uint64_t flags, uint32_t type, const size_t *region,
                            int32_t *status)
{
    struct memory *whole = memory_find(buffer);
    size_t alignment = settings.numbers[DEVICE_MEM_BASE_ADDR_ALIGN] / 8;
    bool has_region = type == REGION_OF_BUFFER && region;
    if (has_region && alignment && region[0] % alignment) {
        fails(status, refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                             "clCreateSubBuffer: the offset is %zu, and "
                             "CL_DEVICE_MEM_BASE_ADDR_ALIGN is %zu bytes",
                             region[0], alignment));
        return NULL;
    }
    if (!whole || !has_region || (flags & USE_HOST))
        return real.CreateSubBuffer(buffer, flags, type, region, status);
    if (fails(status,
              whole->host_may_not_read && (flags & MEM_HOST_READ_ONLY) ? CL_INVALID_VALUE : 0))
        return NULL;
    struct memory facts = {
        .whole = whole, region[0], region[1], .host_may_not_read = whole->host_may_not_read};
    flags = runtime_flags(flags, NULL, &facts);
    return remember(real.CreateSubBuffer(buffer, flags, type, region, status), facts);
}

static int32_t allows_image(const struct image_shape *shape)
{
    static const char CALL[] = "clCreateImage";
    uint32_t type = shape->type;
    bool is_deep = type == IMAGE_3D, is_array = type == IMAGE_1D_ARRAY || type == IMAGE_2D_ARRAY;
    const struct {
        enum property_index limit;
        size_t wanted;
        const char *what;
    } sizes[] = {
        {is_deep                   ? DEVICE_IMAGE3D_MAX_WIDTH
         : type == IMAGE_1D_BUFFER ? DEVICE_IMAGE_MAX_BUFFER_SIZE
                                   : DEVICE_IMAGE2D_MAX_WIDTH,
         shape->width, "the width"},
        {is_deep ? DEVICE_IMAGE3D_MAX_HEIGHT : DEVICE_IMAGE2D_MAX_HEIGHT,
         type <= IMAGE_2D_ARRAY ? shape->height : 0, "the height"},
        {DEVICE_IMAGE3D_MAX_DEPTH, is_deep ? shape->depth : 0, "the depth"},
        {DEVICE_IMAGE_MAX_ARRAY_SIZE, is_array ? shape->layers : 0, "the number of layers"},
    };
    if (!profile_number(DEVICE_IMAGE_SUPPORT))
        return refuse_feature(CL_INVALID_OPERATION, CALL, "images");
    if (type == IMAGE_2D && shape->buffer && settings.version / 100 != 2 &&
        !profile_has_extension("cl_khr_image2d_from_buffer"))
        return refuse_feature(CL_INVALID_OPERATION, CALL, "cl_khr_image2d_from_buffer");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (within(sizes[i].limit, sizes[i].wanted, CALL, sizes[i].what, CL_INVALID_IMAGE_SIZE))
            return CL_INVALID_IMAGE_SIZE;
    return 0;
}

/* Lays an image out on the host, as the program has it or else with no gaps. */
static int32_t lay_out(handle image, const struct image_shape *shape, struct memory *facts)
{
    uint32_t type = facts->type = shape->type;
    real.GetImageInfo(image, IMAGE_ELEMENT_SIZE, sizeof facts->element, &facts->element, NULL);
    size_t rows = type <= IMAGE_2D_ARRAY ? shape->height : 1,
           alignment = settings.numbers[DEVICE_IMAGE_PITCH_ALIGNMENT];
    size_t slices = type == IMAGE_3D                                   ? shape->depth
                    : type == IMAGE_1D_ARRAY || type == IMAGE_2D_ARRAY ? shape->layers
                                                                       : 1;
    facts->row_pitch = shape->row_pitch ? shape->row_pitch : shape->width * facts->element;
    facts->slice_pitch =
        shape->slice_pitch && slices > 1 ? shape->slice_pitch : facts->row_pitch * rows;
    facts->size = facts->slice_pitch * slices;
    facts->charge = shape->buffer ? 0 : facts->size;
    if (type == IMAGE_2D && shape->buffer && alignment && facts->element &&
        facts->row_pitch / facts->element % alignment)
        return refuse(
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "clCreateImage: a row has %zu pixels, and CL_DEVICE_IMAGE_PITCH_ALIGNMENT is %zu",
            facts->row_pitch / facts->element, alignment);
    return allows_size("clCreateImage", facts->charge) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : 0;
}

handle like_CreateImageWithProperties(handle context, const uint64_t *properties, uint64_t flags,
                                      const uint32_t *format, const struct image_shape *shape,
                                      void *host, int32_t *status)
{
    struct memory facts = {0};
    if (shape && fails(status, allows_image(shape)))
        return NULL;
    if (shape && !shape->buffer)
        flags = runtime_flags(flags, host, &facts);
    handle image = properties ? real.CreateImageWithProperties(context, properties, flags, format,
                                                               shape, host, status)
                              : real.CreateImage(context, flags, format, shape, host, status);
    if (!image || !shape || !fails(status, lay_out(image, shape, &facts)))
        return remember(image, facts);
    real.ReleaseMemObject(image);
    return NULL;
}

handle like_CreateImage(handle context, uint64_t flags, const uint32_t *format,
                        const struct image_shape *shape, void *host, int32_t *status)
{
    return like_CreateImageWithProperties(context, NULL, flags, format, shape, host, status);
}

handle like_CreateImage2D(handle context, uint64_t flags, const uint32_t *format, size_t width,
                          size_t height, size_t row, void *host, int32_t *status)
{
    const struct image_shape shape = {IMAGE_2D, width, height, .row_pitch = row};
    return like_CreateImage(context, flags, format, &shape, host, status);
}

handle like_CreateImage3D(handle context, uint64_t flags, const uint32_t *format, size_t width,
                          size_t height, size_t depth, size_t row, size_t slice, void *host,
                          int32_t *status)
{
    const struct image_shape shape = {
        IMAGE_3D, width, height, depth, .row_pitch = row, .slice_pitch = slice};
    return like_CreateImage(context, flags, format, &shape, host, status);
}

int32_t like_GetMemObjectInfo(handle object, uint32_t what, ANSWER)
{
    struct memory *memory = memory_find(object);
    uint64_t flags = 0;
    if (memory && what == MEM_HOST_PTR)
        return answer(&(void *){memory->whole->host ? memory_on_host(memory) : NULL},
                      sizeof(void *), room, value, size);
    if (memory && what == MEM_MAP_COUNT) {
        system_lock();
        uint32_t maps = (uint32_t)memory->maps;
        system_unlock();
        return answer(&maps, sizeof maps, room, value, size);
    }
    if (!memory || what != MEM_FLAGS ||
        real.GetMemObjectInfo(object, what, sizeof flags, &flags, NULL) != 0)
        return real.GetMemObjectInfo(object, what, room, value, size);
    if (memory->whole->host)
        flags = (flags & ~(uint64_t)COPY_HOST) | USE_HOST;
    flags |= memory->host_may_not_read ? MEM_HOST_WRITE_ONLY : 0;
    return answer(&flags, sizeof flags, room, value, size);
}
