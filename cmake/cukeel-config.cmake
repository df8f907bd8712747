# find_package(cukeel). In a checkout, set cukeel_DIR to this folder.
include("${CMAKE_CURRENT_LIST_DIR}/../modules/cukeel.cmake")
