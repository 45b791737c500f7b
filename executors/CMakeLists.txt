# Builds SOURCE into FOLDER/NAME.so as the target wakesim-plugin-NAME, as a user's is built:
# against the public header alone, and never with the host's sanitizers. INSTRUMENTED makes its
# atomics and accesses visible to the simulator, as `wakesim build` does.
function(wakesim_add_plugin folder source)
    cmake_parse_arguments(PARSE_ARGV 2 plugin INSTRUMENTED "" "")
    get_filename_component(name ${source} NAME_WE)
    set(target wakesim-plugin-${name})
    if(TARGET ${target}) # One source may be built in two ways.
        get_filename_component(variant ${folder} NAME)
        set(target ${target}-${variant})
    endif()
    _wakesim_add_module(${target} ${plugin_INSTRUMENTED} ${source})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY $<1:${folder}>) # With no Debug/ after it.
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_compile_options(${target} PRIVATE -O2 -g)
    target_link_options(${target} PRIVATE -Wl,--build-id)
    set(plugin_target ${target} PARENT_SCOPE)
endfunction()

file(GLOB built_ins CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS built_ins)
    # Only threads give instrumentation anything to show.
    if(source MATCHES "/work-stealing.c$")
        wakesim_add_plugin(${WAKESIM_RESOURCES}/executors ${source} INSTRUMENTED)
    else()
        wakesim_add_plugin(${WAKESIM_RESOURCES}/executors ${source})
    endif()
    add_dependencies(wakesim ${plugin_target})
endforeach()

file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} templates/*)
foreach(template IN LISTS templates)
    configure_file(${template} ${WAKESIM_RESOURCES}/${template} COPYONLY)
endforeach()

# A new Rust adapter gets its own copy of the crate, so that it builds wherever it is taken.
file(GLOB crate CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rust
     rust/Cargo.toml rust/src/*.rs)
foreach(file IN LISTS crate)
    configure_file(rust/${file} ${WAKESIM_RESOURCES}/templates/rust/wakesim/${file} COPYONLY)
endforeach()
configure_file(rust/rustc-wrapper ${WAKESIM_RESOURCES}/rustc-wrapper COPYONLY)
