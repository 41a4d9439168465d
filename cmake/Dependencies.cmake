# Defines the target `dependencies`: libcurl, libarchive, cJSON, zlib and OpenSSL's SHA-256.
# Sets `inflater` to zlib or isal, which chooses src/unpack/inflate_*.c.
add_library(dependencies INTERFACE)

set(inflater zlib)

if(OCL_SETUP_STATIC_PREFIX)
  if(EXISTS "${OCL_SETUP_STATIC_PREFIX}/lib/libisal.a")
    set(inflater isal)
  endif()
  target_include_directories(dependencies SYSTEM INTERFACE "${OCL_SETUP_STATIC_PREFIX}/include")
  foreach(name curl ssl crypto archive zstd lzma bz2 z isal cjson)
    # Not every target has all of them: Windows has its own TLS and hashes, only Linux needs xz, and
    # ISA-L is built only for x86-64 Linux.
    if(EXISTS "${OCL_SETUP_STATIC_PREFIX}/lib/lib${name}.a")
      target_link_libraries(dependencies INTERFACE "${OCL_SETUP_STATIC_PREFIX}/lib/lib${name}.a")
    endif()
  endforeach()
  target_compile_definitions(dependencies INTERFACE CURL_STATICLIB LIBARCHIVE_STATIC
                             CJSON_HIDE_SYMBOLS)
  if(WIN32)
    target_link_libraries(dependencies INTERFACE ws2_32 crypt32 secur32 bcrypt iphlpapi advapi32 shell32)
    target_link_options(dependencies INTERFACE -s)
  elseif(APPLE)
    target_link_options(dependencies INTERFACE -s -Wl,-dead_strip)
  else()
    target_link_options(dependencies INTERFACE -static -s -Wl,--gc-sections
                        "-Wl,-T,${PROJECT_SOURCE_DIR}/cmake/NoUnwindTables.ld")
  endif()
else()
  find_package(Threads REQUIRED)
  find_package(CURL 7.68 REQUIRED)
  find_package(LibArchive 3.4 REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
  find_library(CJSON_LIBRARY cjson REQUIRED)
  target_include_directories(dependencies SYSTEM INTERFACE "${CJSON_INCLUDE_DIR}")
  target_link_libraries(dependencies INTERFACE CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto
                        "${CJSON_LIBRARY}" ZLIB::ZLIB Threads::Threads)
endif()
