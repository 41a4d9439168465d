# Finds Khronos's OpenCL headers, and sets `khronos_headers` to a folder that holds only them. So a
# cross compiler can use the build machine's, and sees none of that machine's C headers.
find_path(OCL_SETUP_OPENCL_HEADERS CL/cl_icd.h PATHS /usr/local/include /usr/include
          NO_CMAKE_FIND_ROOT_PATH DOC "The folder that holds CL/cl_icd.h")
if(NOT OCL_SETUP_OPENCL_HEADERS)
  message(FATAL_ERROR "Khronos's OpenCL headers are missing; install the package opencl-headers")
endif()
set(khronos_headers "${PROJECT_BINARY_DIR}/khronos")
file(COPY "${OCL_SETUP_OPENCL_HEADERS}/CL" DESTINATION "${khronos_headers}")
include_directories(SYSTEM "${khronos_headers}")
