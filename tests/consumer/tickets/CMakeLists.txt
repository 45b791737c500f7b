add_library(tickets STATIC tickets.c)
target_include_directories(tickets PUBLIC .)
target_compile_definitions(tickets PRIVATE TICKETS_ARE_BUILT)
