# Embeds the wrapper library in `core`. Except for Linux, the embedded file is empty.
set(wrapper_source "${PROJECT_SOURCE_DIR}/src/guest/wrapper/library.c")
set(wrapper_file "${PROJECT_BINARY_DIR}/libwrapper.so")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # The wrapper is loaded into other programs. So, like the probe, it links to glibc and is never
  # built with a sanitizer.
  set(compiler "${OCL_SETUP_PROBE_CC}")
  if(NOT compiler)
    set(compiler "${CMAKE_C_COMPILER}")
  endif()
  set(command "${compiler}" -std=gnu11 -O2 -s ${warnings} -D_GNU_SOURCE -shared -fPIC
              "-I${PROJECT_SOURCE_DIR}/src" "${wrapper_source}" -Wl,-z,nodelete -ldl -o)
else()
  set(command "${CMAKE_COMMAND}" -E touch)
endif()
add_custom_command(OUTPUT "${wrapper_file}" COMMAND ${command} "${wrapper_file}" VERBATIM
                   DEPENDS "${wrapper_source}" "${PROJECT_SOURCE_DIR}/src/guest/wrapper/settings.h")
embed_file(wrapper_image "${wrapper_file}")
target_sources(core PRIVATE generated/wrapper_image.c)
