# Embeds the built-in profiles and the layer in `core`.
file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS src/guest/layer/*.c)
list(FILTER layer_sources EXCLUDE REGEX "/system_[a-z]+\\.c$")
list(APPEND layer_sources "${PROJECT_SOURCE_DIR}/src/guest/layer/system_${family}.c")
file(GLOB_RECURSE layer_headers CONFIGURE_DEPENDS src/like/*.h src/guest/layer/*.h)
set(layer_file "${PROJECT_BINARY_DIR}/layer${CMAKE_SHARED_LIBRARY_SUFFIX}")

# It is loaded into other programs, so like the probe it links to glibc and takes no sanitizer.
set(compiler "${CMAKE_C_COMPILER}")
set(options)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  if(OCL_SETUP_PROBE_CC)
    set(compiler "${OCL_SETUP_PROBE_CC}")
  endif()
  set(options -Wl,-Bsymbolic -ldl -lpthread)
endif()
add_custom_command(
  OUTPUT "${layer_file}"
  COMMAND "${compiler}" -std=gnu11 -O2 -s ${warnings} -D_GNU_SOURCE -shared -fPIC -fvisibility=hidden
          "-I${PROJECT_SOURCE_DIR}/src" -isystem "${khronos_headers}"
          ${layer_sources} ${options} -o "${layer_file}"
  DEPENDS ${layer_sources} ${layer_headers}
  VERBATIM)
embed_file(layer_image "${layer_file}")
embed_file(profiles_data "${PROJECT_SOURCE_DIR}/src/like/profiles.json")
target_sources(core PRIVATE generated/layer_image.c generated/profiles_data.c)
