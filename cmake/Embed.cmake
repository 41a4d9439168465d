# embed_file(NAME FILE [TARGET...]) makes generated/NAME.c, which defines NAME[] and NAME_size.
# The array ends in a NUL that the size leaves out. To write NAME.c, the build runs this same file
# as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${FILE}" bytes HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "#include <stddef.h>\nconst unsigned char ${NAME}[] = {\n${bytes}0};\n"
                         "const size_t ${NAME}_size = sizeof ${NAME} - 1;\n")
  return()
endif()

function(embed_file name file)
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFILE=${file}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${file}" ${ARGN}
    VERBATIM)
endfunction()
