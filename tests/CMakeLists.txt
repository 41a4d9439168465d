# scripts/test configures this with TEST_BINARY, TEST_PYTHON, TEST_CACHE and TEST_MICROMAMBA.
enable_language(CXX)
find_package(OpenCL REQUIRED)

add_executable(client ../fixtures/client.cpp)
target_link_libraries(client PRIVATE OpenCL::OpenCL)
set_property(TARGET client PROPERTY COMPILE_OPTIONS -Wall -Wextra)

add_library(faulty_driver MODULE ../fixtures/faulty_driver.c)
target_compile_options(faulty_driver PRIVATE -fno-sanitize=all -Wno-deprecated-declarations)
target_link_options(faulty_driver PRIVATE -fno-sanitize=all)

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
