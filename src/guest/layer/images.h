/* The shapes of images. */
#ifndef GUEST_LAYER_IMAGES_H
#define GUEST_LAYER_IMAGES_H

#include "guest/layer/api.h"

/* The region that is the whole image. */
static inline void image_extent(const cl_image_desc *desc, size_t extent[3])
{
    cl_mem_object_type type = desc->image_type;
    bool has_rows = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                    type == CL_MEM_OBJECT_IMAGE3D;
    extent[0] = desc->image_width;
    extent[1] = has_rows                              ? desc->image_height
                : type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? desc->image_array_size
                                                      : 1;
    extent[2] = type == CL_MEM_OBJECT_IMAGE3D         ? desc->image_depth
                : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? desc->image_array_size
                                                      : 1;
}

static inline bool image_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

#endif
