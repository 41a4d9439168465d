# Adds the probe to `core`. The probe computes the kernels' expected results on the host, which must
# not use fused multiply-adds: hence -ffp-contract=off.
embed_file(python_client "${PROJECT_SOURCE_DIR}/src/probe/client.py")
embed_file(sycl_program "${PROJECT_SOURCE_DIR}/src/probe/programs/sycl.cpp")
embed_file(library_program "${PROJECT_SOURCE_DIR}/src/probe/programs/library.cpp")
embed_file(offload_program "${PROJECT_SOURCE_DIR}/src/probe/programs/offload.c")
target_sources(core PRIVATE src/probe/ask.c src/probe/caches.c src/probe/compiled.c src/probe/probe.c
                            src/probe/require.c src/probe/stacks.c generated/python_client.c
                            generated/sycl_program.c generated/offload_program.c
                            generated/library_program.c)
set(probe_sources capabilities capability_kernels child compute kernels level_zero level_zero_compute
                  like lookup report sycl system_${family})
list(TRANSFORM probe_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/guest/probe/\\0.c")

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(core PRIVATE src/probe/launch_self.c ${probe_sources})
  set_source_files_properties(${probe_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
  return()
endif()

# On Linux the probe is a separate program. It loads drivers, so it links to glibc even if ocl-setup
# is static.
list(APPEND probe_sources "${PROJECT_SOURCE_DIR}/src/guest/probe/main.c")

if(OCL_SETUP_PROBE_CC)
  file(GLOB probe_headers src/guest/probe/*.h src/like/*.h)
  set(probe_file "${PROJECT_BINARY_DIR}/ocl-setup-probe")
  add_custom_command(
    OUTPUT "${probe_file}"
    COMMAND "${OCL_SETUP_PROBE_CC}" -std=gnu11 -O2 -s ${warnings} -ffp-contract=off -D_GNU_SOURCE
            "-I${PROJECT_SOURCE_DIR}/src" -isystem "${khronos_headers}"
            ${probe_sources} -ldl -lm -lpthread -o "${probe_file}"
    DEPENDS ${probe_sources} ${probe_headers}
    VERBATIM)
else()
  add_executable(ocl-setup-probe ${probe_sources})
  # A sanitizer in the probe would report the drivers' bugs and leaks.
  target_compile_options(ocl-setup-probe PRIVATE -ffp-contract=off -fno-sanitize=all)
  target_link_options(ocl-setup-probe PRIVATE -fno-sanitize=all)
  target_link_libraries(ocl-setup-probe PRIVATE ${CMAKE_DL_LIBS} m Threads::Threads)
  set(probe_file "$<TARGET_FILE:ocl-setup-probe>")
  set(probe_target ocl-setup-probe)
endif()

embed_file(probe_image "${probe_file}" ${probe_target})
target_sources(core PRIVATE src/probe/launch_embedded.c generated/probe_image.c)
