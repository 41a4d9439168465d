# Embeds the built-in profiles, the layer and the program that replays its launches in `core`.
file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS src/guest/layer/*.c)
list(FILTER layer_sources EXCLUDE REGEX "/system_[a-z_]+\\.c$")
file(GLOB_RECURSE own_system CONFIGURE_DEPENDS src/guest/layer/system*_${family}.c)
list(APPEND layer_sources ${own_system})
file(GLOB_RECURSE layer_headers CONFIGURE_DEPENDS src/like/*.h src/guest/layer/*.h)
set(layer_file "${PROJECT_BINARY_DIR}/layer${CMAKE_SHARED_LIBRARY_SUFFIX}")

# The layer is loaded into other programs. So, like the probe, it links to glibc and is never built
# with a sanitizer.
set(compiler "${CMAKE_C_COMPILER}")
set(options)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  if(OCL_SETUP_PROBE_CC)
    set(compiler "${OCL_SETUP_PROBE_CC}")
  endif()
  set(options -Wl,-Bsymbolic -ldl -lpthread)
endif()
set(compile "${compiler}" -std=gnu11 -O2 -s ${warnings} -D_GNU_SOURCE -fPIC -fvisibility=hidden
            "-I${PROJECT_SOURCE_DIR}/src" -isystem "${khronos_headers}")
add_custom_command(
  OUTPUT "${layer_file}"
  COMMAND ${compile} -shared ${layer_sources} ${options} -o "${layer_file}"
  DEPENDS ${layer_sources} ${layer_headers}
  VERBATIM)
embed_file(layer_image "${layer_file}")

# The simulator runs only on Linux, so elsewhere the embedded replay program is empty.
set(replay_file "${PROJECT_BINARY_DIR}/replay")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(shared compiler/options findings record settings simulator/reports system_posix table text)
  list(TRANSFORM shared REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/guest/layer/\\0.c")
  file(GLOB replay_sources CONFIGURE_DEPENDS src/guest/replay/*.c)
  file(GLOB replay_headers CONFIGURE_DEPENDS src/guest/replay/*.h)
  add_custom_command(
    OUTPUT "${replay_file}"
    COMMAND ${compile} ${replay_sources} ${shared} -ldl -lpthread -o "${replay_file}"
    DEPENDS ${replay_sources} ${replay_headers} ${shared} ${layer_headers}
    VERBATIM)
else()
  file(CONFIGURE OUTPUT "${replay_file}" CONTENT "")
endif()
embed_file(replay_image "${replay_file}")

embed_file(profiles_data "${PROJECT_SOURCE_DIR}/src/like/profiles.json")
target_sources(core PRIVATE generated/layer_image.c generated/replay_image.c generated/profiles_data.c)
