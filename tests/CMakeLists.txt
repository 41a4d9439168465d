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

add_executable(unit unit.c)
target_link_libraries(unit PRIVATE core)
add_test(NAME unit COMMAND unit "$<TARGET_FILE:faulty_driver>")

set(environment "OCL_SETUP_BUILD_CACHE=${TEST_CACHE}" "TEST_BINARY=${TEST_BINARY}"
    "TEST_BUILD=${CMAKE_CURRENT_BINARY_DIR}" "TEST_MICROMAMBA=${TEST_MICROMAMBA}")

add_test(NAME lint COMMAND "${PROJECT_SOURCE_DIR}/scripts/lint")
set_tests_properties(lint PROPERTIES ENVIRONMENT "${environment}")

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  get_filename_component(name "${suite}" NAME_WE)
  string(REPLACE "test_" "" name "${name}")
  add_test(NAME ${name} COMMAND "${TEST_PYTHON}" -B -m pytest -q -p no:cacheprovider "${suite}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1800)
endforeach()
# The longest start first.
set_tests_properties(actions clients wiring check windows PROPERTIES COST 100)
