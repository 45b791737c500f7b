# Every file is found by its place, and each under unit/ and e2e/ is one CTest test:
#   unit/*.c                       link the simulator
#   e2e/*.c                        drive the built program
#   rust/*.c                       the same with cargo, and only under `scripts/test -C rust`
#   plugins/*.c                    become build/tests/plugins/NAME.so
#   plugins/instrumented/*.c       the same, instrumented as by `wakesim build`
#   executors/                     likewise become build/tests/executors/NAME.so
#   programs/                      become build/tests/programs/NAME.so, and plain/NAME.so there
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cmocka jansson)

add_custom_target(test-plugins)
function(add_test_plugins from to)
    file(GLOB sources CONFIGURE_DEPENDS ${from}/*.c ${from}/*.cpp)
    foreach(source IN LISTS sources)
        wakesim_add_plugin(${CMAKE_CURRENT_BINARY_DIR}/${to} ${source} ${ARGN})
        add_dependencies(test-plugins ${plugin_target})
    endforeach()
endfunction()
add_test_plugins(plugins plugins)
add_test_plugins(plugins/instrumented plugins INSTRUMENTED)
add_test_plugins(executors executors)
add_test_plugins(executors/instrumented executors INSTRUMENTED)
add_test_plugins(programs programs INSTRUMENTED)
add_test_plugins(programs programs/plain)

# One program for each group, since a link with LTO is slow.
function(add_test_group group)
    file(GLOB support CONFIGURE_DEPENDS support/*.c)
    file(GLOB sources CONFIGURE_DEPENDS ${group}/*.c)
    add_executable(${group} ${support} ${sources} ${ARGN})
    target_include_directories(${group} PRIVATE . ${PROJECT_SOURCE_DIR}/sim)
    target_compile_definitions(${group} PRIVATE _GNU_SOURCE TEST_GROUP="${group}"
                               TEST_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                               TEST_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
    if(WAKESIM_SANITIZE)
        target_compile_definitions(${group} PRIVATE TEST_SANITIZED)
    endif()
    target_link_libraries(${group} PRIVATE PkgConfig::TEST_LIBRARIES)
    if(group STREQUAL rust)
        set(only_on_request CONFIGURATIONS rust)
    else()
        add_dependencies(${group} test-plugins)
    endif()
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${group}/${name} COMMAND ${group} ${name} ${only_on_request})
        set_tests_properties(${group}/${name} PROPERTIES TIMEOUT 600)
    endforeach()
endfunction()

add_test_group(unit ../fuzz/frontier.c ../fuzz/mutate.c ../fuzz/cost.c)
target_link_libraries(unit PRIVATE wakesim_sim)

foreach(group e2e rust)
    add_test_group(${group} ../sim/core/base.c ../sim/core/file.c ../sim/core/status.c)
    add_dependencies(${group} wakesim)
endforeach()
add_dependencies(e2e wakesim-fuzzers)
