find_package(Threads REQUIRED) # Its target is known in this folder alone.
add_library(tickets STATIC tickets.c)
target_include_directories(tickets PUBLIC .)
target_compile_definitions(tickets PRIVATE TICKETS_ARE_BUILT)
target_link_libraries(tickets PRIVATE Threads::Threads)
