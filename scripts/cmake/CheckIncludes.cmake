# Fails if a file under FOLDER includes a header of the project that lies outside the ALLOWED folders (A|B|...), or a
# system header that is neither portable nor matched by the expression HEADERS.
set(portable "assert|ctype|errno|float|inttypes|limits|math|std[a-z]+|string|cjson/cJSON")
if(HEADERS)
  string(APPEND portable "|${HEADERS}")
endif()
file(GLOB_RECURSE files ${FOLDER}/*.c ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^ *# *include")
  list(FILTER includes EXCLUDE REGEX "include *(\"(${ALLOWED})/[a-z0-9_/]+\\.h\"|<(${portable})\\.h>)")
  if(includes)
    message(SEND_ERROR "${file} may use only ${ALLOWED} and standard C, but has: ${includes}")
  endif()
endforeach()
