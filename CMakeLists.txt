cmake_minimum_required(VERSION 3.18)
project(wakesim VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Deterministic simulation and fuzzing for schedulers")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" wakesim_is_top_level)
option(WAKESIM_TESTS "Build the tests" ${wakesim_is_top_level})
option(WAKESIM_INSTALL "Have cmake --install take wakesim" ${wakesim_is_top_level})
option(WAKESIM_WERROR "Treat warnings as errors" OFF)
option(WAKESIM_LTO "Inline the oracles into the path of a poll at link time" ON)
set(WAKESIM_SANITIZE "" CACHE STRING "Sanitizers for the host, such as address,undefined")
if(NOT wakesim_is_top_level)
    include(cmake/subproject.cmake)
elseif(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${wakesim_is_top_level})
add_compile_options(-Wall -Wextra -Wshadow -Wconversion
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla
                    $<$<BOOL:${WAKESIM_WERROR}>:-Werror>
                    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# What ws_resource_path() finds, laid out as it is once installed.
set(WAKESIM_RESOURCES ${PROJECT_BINARY_DIR}/lib/wakesim)

include(cmake/wakesim-functions.cmake)
list(JOIN WAKESIM_COMPILE_FLAGS " " wakesim_compile_flags)
list(JOIN WAKESIM_INSTRUMENT_FLAGS " " wakesim_instrument_flags)
list(JOIN WAKESIM_LINK_FLAGS " " wakesim_link_flags)

add_subdirectory(sim)
add_subdirectory(executors)
add_subdirectory(fuzz)
if(WAKESIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(WAKESIM_INSTALL)
    include(cmake/install.cmake)
endif()
if(WAKESIM_INSTALL AND wakesim_is_top_level)
    include(cmake/debian.cmake)
endif()
