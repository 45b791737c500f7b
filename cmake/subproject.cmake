# Inside another project we are a tool that it runs, and link into nothing of its own. So its
# warnings, sanitizers and build type stop here. All of this holds for our folders alone.
foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS LINK_LIBRARIES)
    set_property(DIRECTORY PROPERTY ${property})
endforeach()
string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" build_types)
foreach(flags C_FLAGS CXX_FLAGS EXE_LINKER_FLAGS MODULE_LINKER_FLAGS)
    set(CMAKE_${flags} "${CMAKE_${flags}_INIT}")
    foreach(type IN LISTS build_types)
        set(CMAKE_${flags}_${type} "")
    endforeach()
endforeach()
foreach(setting C_CLANG_TIDY COMPILE_WARNING_AS_ERROR INTERPROCEDURAL_OPTIMIZATION
                UNITY_BUILD DEBUG_POSTFIX)
    set(CMAKE_${setting} "")
endforeach()
set(CMAKE_C_EXTENSIONS ON)
add_compile_options(-O2 -g)
