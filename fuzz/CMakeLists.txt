# The engines are libraries, so the harness is built with the same compiler and objects as wakesim.
# Each program is built if its engine is installed, and `wakesim-fuzzers` is all of them.
add_custom_target(wakesim-fuzzers)

add_library(wakesim_harness OBJECT harness.c feedback.c ../sim/cli/flags.c ../sim/cli/target_flags.c)
set_target_properties(wakesim_harness PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(wakesim_harness PUBLIC wakesim_sim)

function(wakesim_add_fuzzer name)
    add_executable(wakesim-${name} ${name}.c ${ARGN})
    target_link_libraries(wakesim-${name} PRIVATE wakesim_harness wakesim_sim)
    set_target_properties(wakesim-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(wakesim-fuzzers wakesim-${name})
endfunction()

find_program(WAKESIM_CLANG clang)
if(WAKESIM_CLANG)
    execute_process(COMMAND ${WAKESIM_CLANG} -print-runtime-dir OUTPUT_VARIABLE runtimes
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_file(WAKESIM_LIBFUZZER NAMES libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a
              libclang_rt.fuzzer.a PATHS ${runtimes} ${runtimes}/../linux NO_DEFAULT_PATH
              DOC "libFuzzer's library, or the flag that links it")
endif()
if(WAKESIM_LIBFUZZER)
    enable_language(CXX)
    wakesim_add_fuzzer(libfuzzer frontier.c mutate.c cost.c)
    target_link_libraries(wakesim-libfuzzer PRIVATE ${WAKESIM_LIBFUZZER})
    set_target_properties(wakesim-libfuzzer PROPERTIES LINKER_LANGUAGE CXX)
    # A C++ library that the host shared with a plug-in would escape the reset between runs. And our
    # coverage hooks replace those of libFuzzer's that only print an error.
    target_link_options(wakesim-libfuzzer PRIVATE -static-libstdc++
                        -Wl,--exclude-libs,libstdc++.a,--allow-multiple-definition)
endif()

find_file(WAKESIM_AFL afl-compiler-rt.o PATHS ENV AFL_PATH /usr/local/lib/afl /usr/lib/afl
          NO_DEFAULT_PATH DOC "AFL++'s runtime")
if(WAKESIM_AFL)
    wakesim_add_fuzzer(afl)
    # It sees the true types of hooks that sim/os only stubs.
    set_source_files_properties(afl.c PROPERTIES COMPILE_OPTIONS -fno-lto)
    target_link_libraries(wakesim-afl PRIVATE ${WAKESIM_AFL})

    # It is loaded by afl-fuzz, so it takes only what it needs, and no sanitizer.
    set(needed core/base.c core/choice.c core/status.c core/words.c campaign/input.c
               scenario/contract.c scenario/generate.c scenario/model.c)
    list(TRANSFORM needed PREPEND ../sim/)
    add_library(wakesim-afl-mutator MODULE afl_mutator.c mutate.c cost.c ${needed})
    target_include_directories(wakesim-afl-mutator PRIVATE ../sim)
    target_compile_definitions(wakesim-afl-mutator PRIVATE _GNU_SOURCE)
    target_link_options(wakesim-afl-mutator PRIVATE -Wl,--no-undefined)
    set_target_properties(wakesim-afl-mutator PROPERTIES PREFIX "" OUTPUT_NAME afl-mutator
                          C_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY $<1:${WAKESIM_RESOURCES}>)
    add_dependencies(wakesim-afl wakesim-afl-mutator)
endif()
