# Fails if a file under FOLDER includes a header of the project that lies outside the ALLOWED folders (A|B|...).
file(GLOB_RECURSE files ${FOLDER}/*.c ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^ *# *include *(\"|<(host|bench)/)")
  list(FILTER includes EXCLUDE REGEX "\"(${ALLOWED})/[a-z_/]+\\.h\"")
  if(includes)
    message(SEND_ERROR "${file} may use only ${ALLOWED}, but has: ${includes}")
  endif()
endforeach()
