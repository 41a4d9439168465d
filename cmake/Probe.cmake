# Builds the probe, and sets probe_file and probe_target. It loads drivers, so it must link to glibc
# even when ocl-setup itself is static. The host's answers must not use fused multiply-adds.
file(GLOB probe_sources CONFIGURE_DEPENDS src/probe/child/*.c)

if(OCL_SETUP_PROBE_CC)
  file(GLOB probe_headers src/probe/child/*.h)
  set(probe_file "${PROJECT_BINARY_DIR}/ocl-setup-probe")
  add_custom_command(
    OUTPUT "${probe_file}"
    COMMAND "${OCL_SETUP_PROBE_CC}" -std=gnu11 -O2 -s ${warnings} -ffp-contract=off -D_GNU_SOURCE
            "-I${PROJECT_SOURCE_DIR}/src" ${probe_sources} -ldl -lm -lpthread -o "${probe_file}"
    DEPENDS ${probe_sources} ${probe_headers}
    VERBATIM)
else()
  add_executable(ocl-setup-probe ${probe_sources})
  # A sanitizer in the probe would judge the drivers, not us.
  target_compile_options(ocl-setup-probe PRIVATE -ffp-contract=off -fno-sanitize=all)
  target_link_options(ocl-setup-probe PRIVATE -fno-sanitize=all)
  target_link_libraries(ocl-setup-probe PRIVATE ${CMAKE_DL_LIBS} m Threads::Threads)
  set(probe_file "$<TARGET_FILE:ocl-setup-probe>")
  set(probe_target ocl-setup-probe)
endif()
