# Writes OUTPUT with VERSION and the commit of ROOT. It runs at every build and touches the file only on a change.
set(commit "")
if(EXISTS "${ROOT}/.git")
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY "${ROOT}"
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit "unknown")
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "host/base/embedded.h"
const char warpgauge_version[] = "${VERSION}", warpgauge_commit[] = "${commit}";
]])
