# Writes OUTPUT, which holds the library PLUGIN, if one is given, and the path of the DRIVER that it was built for.
if(PLUGIN)
  file(READ "${PLUGIN}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
endif()
file(WRITE "${OUTPUT}" "#include \"host/base/embedded.h\"\n\n"
                       "const unsigned char oclgrind_plugin[] = {${bytes}0};\n"
                       "const size_t oclgrind_plugin_size = sizeof oclgrind_plugin - 1;\n"
                       "const char oclgrind_library[] = \"${DRIVER}\";\n")
