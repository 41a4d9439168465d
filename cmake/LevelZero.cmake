# Embeds the Level Zero driver in `core`. The embedded file is empty for any target but Linux
# x86-64, and in a build that lacks the headers. Include Layer.cmake first, which sets `compile`.
set(driver_file "${PROJECT_BINARY_DIR}/level-zero-device.so")
set(level_zero_headers "")
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_path(OCL_SETUP_LEVEL_ZERO_HEADERS level_zero/ze_ddi.h PATHS /usr/local/include /usr/include
            NO_CMAKE_FIND_ROOT_PATH DOC "The folder that holds level_zero/ze_ddi.h")
  if(EXISTS "${OCL_SETUP_LEVEL_ZERO_HEADERS}/level_zero/ze_api.h")
    file(STRINGS "${OCL_SETUP_LEVEL_ZERO_HEADERS}/level_zero/ze_api.h" is_recent
         REGEX "ZE_API_VERSION_1_12 =")
  endif()
  if(is_recent)
    set(level_zero_headers "${PROJECT_BINARY_DIR}/level-zero-headers")
  else()
    message(STATUS "Leaving out level-zero-device, which needs Level Zero's headers 1.20 or newer")
  endif()
endif()

if(level_zero_headers)
  # Copied, as in Khronos.cmake, so that a cross compiler sees no other header of this machine.
  file(COPY "${OCL_SETUP_LEVEL_ZERO_HEADERS}/level_zero" DESTINATION "${level_zero_headers}")
  set(HEADERS "${level_zero_headers}")
  set(OUTPUT "${level_zero_headers}/level_zero_functions.h")
  include(cmake/LevelZeroFunctions.cmake)
  file(GLOB driver_sources CONFIGURE_DEPENDS src/guest/level_zero/*.c)
  file(GLOB driver_headers CONFIGURE_DEPENDS src/guest/level_zero/*.h src/like/*.h)
  # The layer finds out who calls it from the stack. A tail call would remove the driver's frame.
  add_custom_command(
    OUTPUT "${driver_file}"
    COMMAND ${compile} -isystem "${level_zero_headers}" "-DOCL_SETUP_VERSION=\"${PROJECT_VERSION}\""
            -fno-optimize-sibling-calls -shared ${driver_sources} -Wl,-z,nodelete -ldl -lpthread
            -o "${driver_file}"
    DEPENDS ${driver_sources} ${driver_headers} "${OUTPUT}"
    VERBATIM)
else()
  set(driver_file "${PROJECT_BINARY_DIR}/no-level-zero-device")
  file(CONFIGURE OUTPUT "${driver_file}" CONTENT "")
endif()
embed_file(level_zero_image "${driver_file}")
target_sources(core PRIVATE generated/level_zero_image.c)
