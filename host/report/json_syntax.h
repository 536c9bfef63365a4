/* JSON text to a tree, within limits, or a message that says where and why not. */
#pragma once

#include "host/base/error.h"

#include <cjson/cJSON.h>

/* A report nests 9 deep. A tree takes some 100 bytes a value, so their number is what bounds memory. */
enum { JSON_DEPTH_LIMIT = 64, JSON_VALUE_LIMIT = 5000000 };

/* To be deleted; NULL on failure. `name` is the file's, for messages. */
cJSON *json_parse(const char *name, const char *text, Error *error);
