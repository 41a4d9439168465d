# The layer's stages on the fake driver. layer/bench.c stands in for its entry, clock and timer.
set(stages ${layer_sources})
list(FILTER stages EXCLUDE REGEX "/entry\\.c$")
set(fixtures "${PROJECT_SOURCE_DIR}/fixtures")
add_library(layer_bench STATIC ${stages} layer/bench.c "${fixtures}/fake_driver.c"
            "${fixtures}/fake_kernels.c" "${fixtures}/fake_commands.c")
target_include_directories(layer_bench PRIVATE layer)
target_link_libraries(layer_bench PUBLIC m pthread ${CMAKE_DL_LIBS})
set_source_files_properties("${PROJECT_SOURCE_DIR}/src/guest/layer/system_posix.c" PROPERTIES
  COMPILE_DEFINITIONS "system_seconds=unused_seconds;system_start_timer=unused_start_timer")

# What runs under ThreadSanitizer.
add_custom_target(threaded)
add_dependencies(threaded ocl-setup)

# One program for each file. ../CMakeLists.txt makes tests of them.
file(GLOB units CONFIGURE_DEPENDS test_*.c)
foreach(unit ${units})
  get_filename_component(name "${unit}" NAME_WE)
  add_executable(${name} "${unit}")
  if(name MATCHES ^test_layer_)
    target_link_libraries(${name} PRIVATE layer_bench)
    add_dependencies(threaded ${name})
  else()
    target_link_libraries(${name} PRIVATE core)
  endif()
endforeach()
