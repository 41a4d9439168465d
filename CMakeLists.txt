cmake_minimum_required(VERSION 3.20)
project(ocl-setup VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Sets up a CPU OpenCL runtime, and proves that it computes")

set(OCL_SETUP_DEFAULT_WHEEL_INDEX "" CACHE STRING "Python index to use when there is no --from")
set(OCL_SETUP_DEFAULT_CONDA_CHANNEL "" CACHE STRING "conda-forge URL to use when there is no --from")
set(OCL_SETUP_STATIC_PREFIX "" CACHE PATH "Static libraries to link (scripts/build sets this)")
set(OCL_SETUP_PROBE_CC "" CACHE FILEPATH "A glibc compiler for the probe (scripts/build sets this)")
option(OCL_SETUP_WERROR "Treat warnings as errors" OFF)
option(OCL_SETUP_TESTS "Add the tests (scripts/test sets this)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(warnings -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes)
if(OCL_SETUP_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options(${warnings} "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_compile_definitions(_GNU_SOURCE OCL_SETUP_VERSION="${PROJECT_VERSION}")
include_directories(src)

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Probe.cmake)

embed_file(catalog_data "${PROJECT_SOURCE_DIR}/src/catalog/catalog.json")
embed_file(probe_image "${probe_file}" ${probe_target})
configure_file(src/fetch/default_indexes.h.in generated/default_indexes.h @ONLY)

set(layers base os/posix catalog fetch unpack store wire probe host ci app)
list(TRANSFORM layers REPLACE ".+" "src/\\0/*.c")
file(GLOB core_sources CONFIGURE_DEPENDS ${layers})
add_library(core STATIC ${core_sources} generated/catalog_data.c generated/probe_image.c)
target_include_directories(core PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(core PUBLIC dependencies)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(ocl-setup ${cli_sources})
target_link_libraries(ocl-setup PRIVATE core)

include(cmake/Package.cmake)

if(OCL_SETUP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
