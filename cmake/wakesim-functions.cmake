# How plug-ins are built, and campaigns as tests. This file serves our own build and users' projects
# alike, and `wakesim build` and wakesim.pc take their flags from it. See docs/install.md.
include_guard(GLOBAL)
cmake_policy(VERSION 3.18)

# Findings are told apart by the functions on the stack, so calls must leave frames there.
set(WAKESIM_COMPILE_FLAGS -g -O1 -fPIC -fno-plt -fno-omit-frame-pointer -fno-optimize-sibling-calls
    -U_FORTIFY_SOURCE CACHE INTERNAL "")
# The host supplies the hooks that these call, so no sanitizer is linked. gcc and clang have both.
set(WAKESIM_INSTRUMENT_FLAGS -fsanitize=thread -fsanitize-coverage=trace-pc CACHE INTERNAL "")
# -Bsymbolic keeps a user's function that is called `shutdown` or `wait` from being taken for libc's.
set(WAKESIM_LINK_FLAGS -Wl,--build-id,--as-needed,-Bsymbolic CACHE INTERNAL "")

# As one group, since CMake drops a single option that the project has already given.
function(_wakesim_options step name)
    list(JOIN ARGN " " group)
    cmake_language(CALL target_${step}_options ${name} PRIVATE "SHELL:${group}")
endfunction()

# A shared object that the simulator can load, whatever flags the project gives to everything else.
function(_wakesim_add_module name instrumented)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES PREFIX "")
    target_link_libraries(${name} PRIVATE wakesim::headers)
    # With link-time optimisation gcc instruments while it links, where our flags must not be.
    _wakesim_options(compile ${name} -fno-sanitize=all -fno-lto -UNDEBUG)
    _wakesim_options(link ${name} -fno-sanitize=all -Wl,--unresolved-symbols=ignore-all)
    if(instrumented)
        _wakesim_options(compile ${name} ${WAKESIM_INSTRUMENT_FLAGS})
        foreach(language C CXX) # gcc warns that its own runtime knows no fences. Ours does.
            target_compile_options(${name} PRIVATE
                                   $<$<COMPILE_LANG_AND_ID:${language},GNU>:-Wno-tsan>)
        endforeach()
    endif()
endfunction()

# Compiles a library's sources again, as part of the plug-in, and leaves the library as it is.
function(_wakesim_rebuild name library)
    set(sources "")
    if(TARGET ${library})
        get_target_property(sources ${library} SOURCES)
    endif()
    if(NOT sources)
        message(FATAL_ERROR "REBUILD: '${library}' is not a target with sources in this project")
    endif()
    get_target_property(folder ${library} SOURCE_DIR)
    get_target_property(generated_folder ${library} BINARY_DIR)
    foreach(source IN LISTS sources)
        if(IS_ABSOLUTE "${source}" OR source MATCHES "^\\$<")
            target_sources(${name} PRIVATE "${source}")
        elseif(EXISTS "${folder}/${source}")
            target_sources(${name} PRIVATE "${folder}/${source}")
        else()
            target_sources(${name} PRIVATE "${generated_folder}/${source}")
        endif()
    endforeach()
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
    target_compile_features(${name} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_FEATURES>)
    # Before ours, which must win.
    target_compile_options(${name} BEFORE PRIVATE $<TARGET_PROPERTY:${library},COMPILE_OPTIONS>)
    foreach(property C_STANDARD CXX_STANDARD)
        get_target_property(standard ${library} ${property})
        if(standard)
            set_target_properties(${name} PROPERTIES ${property} ${standard})
        endif()
    endforeach()
    get_target_property(needed ${library} LINK_LIBRARIES)
    get_target_property(type ${library} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        # Nothing is taken from it, but it brings even the dependencies that only its folder knows.
        target_link_libraries(${name} PRIVATE ${library})
    elseif(needed)
        list(REMOVE_ITEM needed "" ${ARGN})
        target_link_libraries(${name} PRIVATE ${needed})
    endif()
    add_dependencies(${name} ${library}) # For any files that it generates.
endfunction()

# wakesim_add_executor(NAME SOURCE... [PLAIN] [REBUILD LIBRARY...])
function(wakesim_add_executor name)
    cmake_parse_arguments(PARSE_ARGV 1 given PLAIN "" REBUILD)
    string(COMPARE EQUAL ${given_PLAIN} FALSE instrumented)
    _wakesim_add_module(${name} ${instrumented} ${given_UNPARSED_ARGUMENTS})
    foreach(library IN LISTS given_REBUILD)
        _wakesim_rebuild(${name} ${library} ${given_REBUILD})
    endforeach()
    _wakesim_options(compile ${name} -pthread ${WAKESIM_COMPILE_FLAGS})
    _wakesim_options(link ${name} -pthread ${WAKESIM_LINK_FLAGS})
    target_link_libraries(${name} PRIVATE m)
    add_dependencies(${name} wakesim::wakesim)
endfunction()

# wakesim_add_test(NAME EXECUTOR [COMMAND check|explore|fuzz|replay] [ARGS ARGUMENT...])
function(wakesim_add_test name executor)
    cmake_parse_arguments(PARSE_ARGV 2 given "" COMMAND ARGS)
    if(DEFINED given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "wakesim_add_test: put ARGS before '${given_UNPARSED_ARGUMENTS}'")
    endif()
    if(NOT given_COMMAND)
        set(given_COMMAND check)
    endif()
    if(TARGET ${executor})
        if(given_COMMAND STREQUAL "fuzz" AND TARGET wakesim-fuzzers)
            add_dependencies(${executor} wakesim-fuzzers)
        endif()
        set(executor $<TARGET_FILE:${executor}>)
    endif()

    if(given_COMMAND STREQUAL "replay")
        set(arguments --executor ${executor})
    elseif(given_COMMAND MATCHES "^(check|explore|fuzz)$")
        # CTest shares out the cores, and takes each test to need one.
        set(arguments ${executor} --jobs 1 --out ${CMAKE_CURRENT_BINARY_DIR}/wakesim-out/${name})
    else()
        message(FATAL_ERROR "wakesim_add_test: COMMAND is check, explore, fuzz or replay, "
                            "not '${given_COMMAND}'")
    endif()
    add_test(NAME ${name} COMMAND wakesim::wakesim ${given_COMMAND} ${arguments} ${given_ARGS}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS wakesim)
endfunction()
