include(${CMAKE_CURRENT_LIST_DIR}/wakesim-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/wakesim-functions.cmake)
