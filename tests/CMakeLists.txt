# scripts/test configures this with TEST_BINARY, TEST_PYTHON, TEST_CACHE, TEST_MICROMAMBA and
# TEST_WINDOWS_CC.
enable_language(CXX)
find_package(OpenCL REQUIRED)

add_executable(cxx_client ../fixtures/client.cpp)
target_link_libraries(cxx_client PRIVATE OpenCL::OpenCL)
set_property(TARGET cxx_client PROPERTY COMPILE_OPTIONS -Wall -Wextra)

add_executable(open_names ../fixtures/open_names.cpp)
target_link_libraries(open_names PRIVATE ${CMAKE_DL_LIBS})
set_property(TARGET open_names PROPERTY COMPILE_OPTIONS -Wall -Wextra)

add_library(faulty_driver MODULE ../fixtures/faulty_driver.c)
target_compile_options(faulty_driver PRIVATE -fno-sanitize=all -Wno-deprecated-declarations)
target_link_options(faulty_driver PRIVATE -fno-sanitize=all)

# The Windows fixtures get a copy of the OpenCL headers, away from this system's C headers.
file(COPY "${OpenCL_INCLUDE_DIR}/CL" DESTINATION include)
function(add_windows_fixture output source)
  set(source "${PROJECT_SOURCE_DIR}/fixtures/windows/${source}")
  add_custom_command(OUTPUT ${output} DEPENDS "${source}" VERBATIM
                     COMMAND "${TEST_WINDOWS_CC}" -O2 -s -Wall -Wextra -Werror -Iinclude "${source}"
                             ${ARGN} -o ${output})
  add_custom_target(windows_${output} ALL DEPENDS ${output})
endfunction()
add_windows_fixture(client.exe client.c)
add_windows_fixture(arguments.exe arguments.c)
add_windows_fixture(mock_32.dll mock.c -shared -lntdll)
add_windows_fixture(crashing.dll crashing_driver.c -shared)

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(unit ${units})
  get_filename_component(name "${unit}" NAME_WE)
  add_executable(${name} "${unit}")
  target_link_libraries(${name} PRIVATE core)
  string(REPLACE "test_" "unit/" label "${name}")
  add_test(NAME ${label} COMMAND ${name} "$<TARGET_FILE:faulty_driver>")
endforeach()

set(environment "OCL_SETUP_BUILD_CACHE=${TEST_CACHE}" "TEST_BUILD=${CMAKE_CURRENT_BINARY_DIR}"
    "TEST_MICROMAMBA=${TEST_MICROMAMBA}")

add_test(NAME lint COMMAND "${PROJECT_SOURCE_DIR}/scripts/lint")
set_tests_properties(lint PROPERTIES ENVIRONMENT "${environment}")

function(add_suite name binary)
  add_test(NAME ${name} COMMAND "${TEST_PYTHON}" -B -m pytest ${ARGN}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};TEST_BINARY=${binary}"
                       TIMEOUT 1800)
endfunction()

file(GLOB suites RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS cli/test_*.py system/test_*.py)
foreach(suite ${suites})
  string(REGEX REPLACE "/test_(.*)\\.py" "/\\1" name "${suite}")
  add_suite(${name} "${TEST_BINARY}" "${suite}")
endforeach()

# The pipeline from socket to disk once more, under each sanitizer.
set(pipeline system/test_network.py system/test_ranges.py system/test_errors.py
    -k "(passing and http-cut) or where_it_was or fresh_try or test_ranges or full_disk")
add_suite(system/thread_sanitizer "${PROJECT_SOURCE_DIR}/build/threads/ocl-setup" ${pipeline})
add_suite(system/address_sanitizer "${PROJECT_BINARY_DIR}/ocl-setup" ${pipeline})
set_tests_properties(system/fuzz PROPERTIES TIMEOUT 7200) # for FUZZ_SECONDS

# The longest start first.
set_tests_properties(system/actions system/clients system/fault_points system/kills system/wiring
                     system/check system/windows PROPERTIES COST 100)
