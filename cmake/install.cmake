# What `cmake --install` and the Debian package hold. The program looks for ../lib/wakesim from where
# it stands, and the other files name each other by relative paths, so a prefix can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS wakesim wakesim_headers EXPORT wakesim RUNTIME DESTINATION bin)
foreach(engine libfuzzer afl)
    if(TARGET wakesim-${engine})
        install(TARGETS wakesim-${engine} RUNTIME DESTINATION bin)
    endif()
endforeach()
install(DIRECTORY ${WAKESIM_RESOURCES} DESTINATION lib PATTERN rustc-wrapper EXCLUDE)
install(PROGRAMS ${WAKESIM_RESOURCES}/rustc-wrapper DESTINATION lib/wakesim)
install(FILES sim/include/wakesim.h DESTINATION include)

write_basic_package_version_file(wakesim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT wakesim NAMESPACE wakesim:: FILE wakesim-targets.cmake DESTINATION lib/cmake/wakesim)
install(FILES cmake/wakesim-config.cmake cmake/wakesim-functions.cmake
              ${PROJECT_BINARY_DIR}/wakesim-config-version.cmake DESTINATION lib/cmake/wakesim)

configure_file(cmake/wakesim.pc.in wakesim.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/wakesim.pc DESTINATION share/pkgconfig)

add_custom_command(OUTPUT wakesim.1.gz DEPENDS wakesim VERBATIM
                   COMMAND wakesim manual > wakesim.1 COMMAND gzip -9nf wakesim.1)
add_custom_target(wakesim-manual ALL DEPENDS wakesim.1.gz)
if(WAKESIM_TESTS)
    add_dependencies(e2e wakesim-manual)
endif()
install(FILES ${PROJECT_BINARY_DIR}/wakesim.1.gz DESTINATION share/man/man1)

# Debian's zsh looks in its own folder under /usr, and in the usual one elsewhere.
install(FILES sim/cli/shells/wakesim.bash DESTINATION share/bash-completion/completions
        RENAME wakesim)
install(FILES sim/cli/shells/wakesim.fish DESTINATION share/fish/vendor_completions.d)
install(CODE "set(zsh_completion \"${PROJECT_SOURCE_DIR}/sim/cli/shells/_wakesim\")")
install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()
    file(INSTALL "${zsh_completion}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/zsh/${zsh_folder}")
]])

file(READ LICENSE licence)
configure_file(cmake/copyright.in copyright @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION share/doc/wakesim)
install(FILES README.md DESTINATION share/doc/wakesim OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/wakesim)
