# One program for each file. ../CMakeLists.txt makes tests of them.
file(GLOB units CONFIGURE_DEPENDS test_*.c)
foreach(unit ${units})
  get_filename_component(name "${unit}" NAME_WE)
  add_executable(${name} "${unit}")
  target_link_libraries(${name} PRIVATE core)
endforeach()
