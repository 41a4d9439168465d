# Embeds the Level Zero driver in `core`. That file is empty on other targets than Linux x86-64, and
# in a build that lacks the headers. It needs `compile` from Layer.cmake.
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
  # As for Khronos's, a folder that holds only these.
  file(COPY "${OCL_SETUP_LEVEL_ZERO_HEADERS}/level_zero" DESTINATION "${level_zero_headers}")
  set(HEADERS "${level_zero_headers}")
  set(OUTPUT "${level_zero_headers}/level_zero_functions.h")
  include(cmake/LevelZeroFunctions.cmake)
  file(GLOB driver_sources CONFIGURE_DEPENDS src/guest/level_zero/*.c)
  file(GLOB driver_headers CONFIGURE_DEPENDS src/guest/level_zero/*.h src/like/*.h)
  # The layer knows its caller by the stack, so no call may replace the driver's frame.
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
