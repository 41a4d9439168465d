# `cmake --install` and CPack.
include(GNUInstallDirs)
install(TARGETS ocl-setup)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# The binary prints its own man page and completions, so a cross build has neither.
if(UNIX AND CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  function(install_output folder name)
    set(file "${PROJECT_BINARY_DIR}/generated/${name}")
    add_custom_command(TARGET ocl-setup POST_BUILD VERBATIM
                       COMMAND "$<TARGET_FILE:ocl-setup>" ${ARGN} > "${file}")
    install(FILES "${file}" DESTINATION "${folder}")
  endfunction()
  install_output("${CMAKE_INSTALL_MANDIR}/man1" ocl-setup.1 manual)
  install_output("${CMAKE_INSTALL_DATADIR}/bash-completion/completions" ocl-setup completions bash)
  install_output("${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" ocl-setup.fish completions fish)
endif()

if(OCL_SETUP_STATIC_PREFIX)
  install(DIRECTORY "${OCL_SETUP_STATIC_PREFIX}/licenses" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The ocl-setup developers")
set(CPACK_PACKAGE_FILE_NAME "ocl-setup-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES OFF)
include(CPack)
