# Writes OUTPUT, which defines embedded_file() over FILES (paths under ROOT, separated by commas).
# The text goes in as bytes, because C compilers need not accept long string literals.
string(REPLACE "," ";" files "${FILES}")
set(source "#include \"host/base/embedded.h\"\n#include <string.h>\n\n")
string(APPEND source "const char *embedded_file(const char *path) {\n    (void)path;\n")
foreach(file IN LISTS files)
  file(READ "${ROOT}/${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND source "    if (strcmp(path, \"${file}\") == 0) {\n"
                       "        static const unsigned char text[] = {${bytes}0};\n"
                       "        return (const char *)text;\n    }\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}    return NULL;\n}\n")
