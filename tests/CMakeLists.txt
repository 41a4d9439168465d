# The list of tests, and the programs in fixtures/ that they use. It is a project of its own, so that
# it can test any build of the tool. scripts/test configures it with:
#   TEST_BINARY      the tool
#   TEST_UNITS       a build folder that holds the programs of unit/
#   TEST_CACHE       the build cache
#   TEST_LONG        1 for the full counts and grids
#   TEST_MICROMAMBA  a micromamba program, if there is one
#   TEST_WINDOWS_CC  a compiler for Windows; without it there are only the unit and cli tests
cmake_minimum_required(VERSION 3.20)
project(ocl-setup-tests C CXX)
enable_testing()
get_filename_component(top .. ABSOLUTE)
set(fixtures "${top}/fixtures")
add_compile_options(-Wall -Wextra -Werror -Wno-deprecated-declarations)

add_executable(cxx_client "${fixtures}/client.cpp")
target_link_libraries(cxx_client PRIVATE OpenCL)
add_library(faulty_driver MODULE "${fixtures}/faulty_driver.c")
add_library(listed_driver MODULE "${fixtures}/listed_driver.c")
add_library(fake_level_zero MODULE "${fixtures}/fake_level_zero.c")
add_library(fake_driver MODULE "${fixtures}/fake_driver.c" "${fixtures}/fake_kernels.c")
target_compile_options(fake_driver PRIVATE -fvisibility=hidden -ffp-contract=off)
target_link_libraries(fake_driver PRIVATE m)

configure_file(pytest.in pytest @ONLY)
include(Schedule.cmake)

function(add_suite name binary)
  add_test(NAME ${name} COMMAND "${PROJECT_BINARY_DIR}/pytest" ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TEST_BINARY=${binary}" TIMEOUT 3600)
  # A cli test mostly waits, so it takes one of ctest's slots where a system test takes several.
  if(name MATCHES ^system/)
    set_tests_properties(${name} PROPERTIES PROCESSORS 6)
  endif()
  string(REGEX REPLACE "/[0-9]+$" "" whole ${name})
  if(DEFINED cost_${whole})
    set_tests_properties(${name} PROPERTIES COST ${cost_${whole}})
  endif()
endfunction()

# Each file of the folder is a test, or several if Schedule.cmake gives it parts.
function(add_folder folder)
  file(GLOB files RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE "/test_(.*)\\.py" "/\\1" name "${file}")
    if(NOT DEFINED parts_${name})
      add_suite(${name} "${TEST_BINARY}" ${file})
      continue()
    endif()
    foreach(part RANGE 1 ${parts_${name}})
      add_suite(${name}/${part} "${TEST_BINARY}" ${file} --part=${part}/${parts_${name}})
    endforeach()
  endforeach()
endfunction()

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(unit ${units})
  get_filename_component(program "${unit}" NAME_WE)
  string(REGEX REPLACE "^test_" "unit/" name ${program})
  add_test(NAME ${name}
           COMMAND "${TEST_UNITS}/tests/unit/${program}" "$<TARGET_FILE:faulty_driver>")
endforeach()
add_folder(cli)
if(TEST_WINDOWS_CC)
  include(system/System.cmake)
endif()
