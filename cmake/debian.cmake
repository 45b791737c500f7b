# The Debian package, which scripts/package makes. Nothing is stripped: reports name lines in the
# built-in executors, and `replay --break-at` needs the program's symbols.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The wakesim maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
    "wakesim generates task graphs, runs them on a real executor under seeded
schedules, and shrinks each failure to a few lines that replay exactly.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | clang, libc6-dev") # For `wakesim build`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang, afl++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb")
include(CPack)
