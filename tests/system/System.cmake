# The tests that need root or a real runtime, the linters, and the programs that only they use.
add_executable(open_names "${fixtures}/open_names.cpp")
target_link_libraries(open_names PRIVATE ${CMAKE_DL_LIBS})
add_executable(private_client "${fixtures}/private_client.c")
target_link_libraries(private_client PRIVATE OpenCL m)
foreach(program default_client sanitized_client)
  add_executable(${program} "${fixtures}/default_client.c")
  target_link_libraries(${program} PRIVATE OpenCL)
endforeach()
target_compile_options(sanitized_client PRIVATE -g -fsanitize=address)
target_link_options(sanitized_client PRIVATE -fsanitize=address)
foreach(program correct kernels load random sanitized verdicts)
  add_executable(${program} "${fixtures}/like/${program}.c")
  target_link_libraries(${program} PRIVATE OpenCL pthread)
endforeach()
add_executable(builds "${fixtures}/builds.c")
target_link_libraries(builds PRIVATE OpenCL pthread)
if(TEST_MICROMAMBA)
  configure_file("${TEST_MICROMAMBA}" micromamba COPYONLY)
endif()

# The Windows fixtures get a copy of the OpenCL headers, away from this system's C headers.
file(COPY /usr/include/CL DESTINATION include)
function(add_windows_fixture output source)
  set(source "${fixtures}/windows/${source}")
  add_custom_command(OUTPUT ${output} DEPENDS "${source}" VERBATIM
                     COMMAND "${TEST_WINDOWS_CC}" -O2 -s -Wall -Wextra -Werror -Iinclude "${source}"
                             ${ARGN} -o ${output})
  add_custom_target(windows_${output} ALL DEPENDS ${output})
endfunction()
add_windows_fixture(client.exe client.c)
add_windows_fixture(arguments.exe arguments.c)
add_windows_fixture(mock_32.dll mock.c -shared -lntdll)
add_windows_fixture(crashing.dll crashing_driver.c -shared)

add_test(NAME lint COMMAND "${top}/scripts/lint")
# With nothing cached it is the longest test, so it starts first.
set_tests_properties(lint PROPERTIES ENVIRONMENT "OCL_SETUP_BUILD_CACHE=${TEST_CACHE}" COST 300)

add_folder(system)
set_tests_properties(system/fuzz PROPERTIES TIMEOUT 7200) # for FUZZ_SECONDS
if(TEST_LONG) # pyopencl's whole suite, twice for each release
  set_tests_properties(system/differential system/rusticl system/like PROPERTIES TIMEOUT 43200)
  set_tests_properties(system/piglit system/like_correct system/mutants PROPERTIES TIMEOUT 14400)
endif()

# The pipeline from socket to disk once more, under each sanitizer. Only a large package gets threads.
set(pipeline -k "(passing and http-cut) or where_it_was or fresh_try or test_ranges or full_disk")
set(fake cli/test_network.py cli/test_ranges.py --filler=9000000 ${pipeline})
set(real system/test_ranges.py system/test_errors.py ${pipeline})
foreach(runtimes fake real)
  add_suite(system/thread_sanitizer/${runtimes} "${top}/build/threads/ocl-setup" ${${runtimes}})
  add_suite(system/address_sanitizer/${runtimes} "${top}/build/tests/ocl-setup" ${${runtimes}})
endforeach()
add_suite(system/thread_sanitizer/distant "${top}/build/threads/ocl-setup" cli/test_distant.py -k cut)

# The layer's unit tests once more, under ThreadSanitizer.
list(FILTER units INCLUDE REGEX "/test_layer_[a-z]+\\.c$")
foreach(unit ${units})
  get_filename_component(program "${unit}" NAME_WE)
  string(REGEX REPLACE "^test_" "system/thread_sanitizer/" name ${program})
  add_test(NAME ${name} COMMAND "${top}/build/threads/tests/unit/${program}")
endforeach()

# These build in fresh Debian systems, and so need the package mirrors.
if(TEST_LONG)
  add_test(NAME system/release/build COMMAND "${top}/scripts/release" rehearsal)
  add_test(NAME system/debian_13 COMMAND "${top}/scripts/lib/readme-commands.sh" trixie)
  set_tests_properties(system/release/build system/debian_13 PROPERTIES PROCESSORS 6 TIMEOUT 7200
                       ENVIRONMENT "OCL_SETUP_BUILD_CACHE=${TEST_CACHE}")
  set_tests_properties(system/release/build PROPERTIES FIXTURES_SETUP rehearsal)
  set_tests_properties(system/release PROPERTIES FIXTURES_REQUIRED rehearsal)
endif()
