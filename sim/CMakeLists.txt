find_package(PkgConfig REQUIRED)
pkg_check_modules(WAKESIM_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL jansson libdw libxxhash)
find_package(Threads REQUIRED)

configure_file(include/wakesim.h ${WAKESIM_RESOURCES}/include/wakesim.h COPYONLY)
configure_file(cli/prelude.h ${WAKESIM_RESOURCES}/prelude.h COPYONLY)
configure_file(cli/wakesim.gdb ${WAKESIM_RESOURCES}/wakesim.gdb COPYONLY)
file(GLOB workloads CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/workloads/*.wks)
foreach(workload IN LISTS workloads)
    get_filename_component(name ${workload} NAME)
    configure_file(${workload} ${WAKESIM_RESOURCES}/workloads/${name} COPYONLY)
endforeach()

# The assembler embeds the pages, and link-time optimisation would not see its symbols.
file(GLOB pages CONFIGURE_DEPENDS report/pages/*)
set_source_files_properties(report/page.c PROPERTIES
    OBJECT_DEPENDS "${pages}" COMPILE_OPTIONS -fno-lto
    COMPILE_DEFINITIONS WS_PAGES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/pages")

# Everything but the command line, for the program, the fuzz harness and the unit tests.
file(GLOB sources CONFIGURE_DEPENDS
     core/*.c world/*.c os/*.c scenario/*.c oracles/*.c campaign/*.c report/*.c)
add_library(wakesim_sim OBJECT ${sources})
target_include_directories(wakesim_sim PUBLIC . include)
target_compile_definitions(wakesim_sim PUBLIC _GNU_SOURCE WS_VERSION="${PROJECT_VERSION}")
target_compile_options(wakesim_sim PUBLIC -fvisibility=hidden -fexceptions)
target_link_libraries(wakesim_sim PUBLIC PkgConfig::WAKESIM_LIBRARIES Threads::Threads
                      ${CMAKE_DL_LIBS} m)
# Plug-ins find ws_* in the program that loads them.
target_link_options(wakesim_sim PUBLIC -rdynamic)
if(WAKESIM_SANITIZE)
    target_compile_options(wakesim_sim PUBLIC -fsanitize=${WAKESIM_SANITIZE}
                           -fno-sanitize-recover=all -fno-omit-frame-pointer)
    # With 32 bits of address randomness, a PIE can land where older runtimes keep their heap.
    target_link_options(wakesim_sim PUBLIC -fsanitize=${WAKESIM_SANITIZE} -no-pie)
    # AddressSanitizer can pass on a C++ plug-in's exceptions only if this is there from the start.
    target_link_libraries(wakesim_sim PUBLIC -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
elseif(WAKESIM_LTO)
    set(lto $<IF:$<C_COMPILER_ID:GNU>,-flto=auto,-flto>)
    target_compile_options(wakesim_sim PUBLIC ${lto})
    target_link_options(wakesim_sim PUBLIC ${lto})
endif()

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(wakesim ${commands})
target_link_libraries(wakesim PRIVATE wakesim_sim)
set_target_properties(wakesim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(cli/build.c PROPERTIES COMPILE_DEFINITIONS
    "WS_COMPILE_FLAGS=\"${wakesim_compile_flags}\";WS_LINK_FLAGS=\"${wakesim_link_flags}\";\
WS_INSTRUMENT_FLAGS=\"${wakesim_instrument_flags}\"")

# The names that users see, whether we are installed or part of their project.
add_library(wakesim_headers INTERFACE)
set_target_properties(wakesim_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(wakesim_headers INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
add_library(wakesim::headers ALIAS wakesim_headers)
add_executable(wakesim::wakesim ALIAS wakesim)
