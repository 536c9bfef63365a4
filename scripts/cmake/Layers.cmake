# add_layer(NAME FOLDER [USES LAYER...] [SOURCES FILE...] [LIBRARIES LIBRARY...]) makes the library layer_NAME of
# the C files under FOLDER. Its build fails if one of them includes a header of a layer that it does not use.
set(check_includes ${CMAKE_CURRENT_LIST_DIR}/CheckIncludes.cmake)

function(add_layer name folder)
  cmake_parse_arguments(LAYER "" "" "USES;SOURCES;LIBRARIES" ${ARGN})
  list(TRANSFORM LAYER_USES PREPEND layer_)
  set(allowed ${folder})
  foreach(used IN LISTS LAYER_USES)
    get_target_property(folders ${used} ALLOWED_FOLDERS)
    list(APPEND allowed ${folders})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  list(JOIN allowed "|" allowed_pattern)

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  add_custom_command(OUTPUT ${name}.checked DEPENDS ${files} ${check_includes} VERBATIM COMMENT "Checking ${folder}"
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DALLOWED=${allowed_pattern} -P ${check_includes}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked)
  list(FILTER files EXCLUDE REGEX "/main\\.c$")
  add_library(layer_${name} STATIC ${files} ${LAYER_SOURCES} ${name}.checked)
  set_target_properties(layer_${name} PROPERTIES ALLOWED_FOLDERS "${allowed}")
  target_link_libraries(layer_${name} PUBLIC ${LAYER_USES} ${LAYER_LIBRARIES})
endfunction()
