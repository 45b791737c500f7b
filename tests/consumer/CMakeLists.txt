# A user's project, which tests/e2e/install.c and scripts/check-install copy and build. They first
# put executor.c beside this file, with `wakesim new`.
cmake_minimum_required(VERSION 3.18)
project(consumer C)
enable_testing()

# Settings that would break a plug-in, or leave it blind, if they reached it. wakesim's own code
# does not compile under the first.
add_compile_options(-Werror=declaration-after-statement -fsanitize=thread)
add_link_options(-fsanitize=thread -Wl,--no-undefined)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

set(build_type "${CMAKE_BUILD_TYPE}")
if(WAKESIM_URL)
    include(FetchContent)
    FetchContent_Declare(wakesim GIT_REPOSITORY ${WAKESIM_URL} GIT_TAG ${WAKESIM_TAG})
    FetchContent_MakeAvailable(wakesim)
else()
    find_package(wakesim 0.1 REQUIRED)
endif()
if(NOT "${CMAKE_BUILD_TYPE}" STREQUAL "${build_type}")
    message(FATAL_ERROR "wakesim changed the build type")
endif()

add_subdirectory(tickets)

wakesim_add_executor(executor executor.c)
target_compile_options(executor PRIVATE -Wno-declaration-after-statement)
wakesim_add_test(clean executor ARGS --runs 500)
wakesim_add_test(scenario executor ARGS gate.wks --runs 50)

wakesim_add_executor(two-buyers two-buyers.c REBUILD tickets)
wakesim_add_executor(two-buyers-plain two-buyers.c PLAIN REBUILD tickets)
wakesim_add_test(race two-buyers COMMAND explore ARGS --runs 500)
wakesim_add_test(race-unseen two-buyers-plain COMMAND explore ARGS --runs 500)

if(WITH_FUZZERS)
    wakesim_add_test(libfuzzer executor COMMAND fuzz ARGS --time 2)
    wakesim_add_test(afl executor COMMAND fuzz ARGS --time 2 --engine afl)
endif()

wakesim_add_test(built-in shared-flag ARGS gate.wks --runs 50)
wakesim_add_test(regression executor COMMAND replay ARGS lost.wkt --runs 50)
set_tests_properties(race PROPERTIES PASS_REGULAR_EXPRESSION "two-buyers.c")
set_tests_properties(built-in PROPERTIES PASS_REGULAR_EXPRESSION "built-in/lost-wakeup-")
