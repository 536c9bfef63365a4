/* What the libFuzzer targets share. A target aborts when a reader breaks its contract. */
#pragma once

#include "host/base/text.h"
#include "host/report/text_file.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

#define FILE_NAME "fuzzed"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Each target's own part, given the decoded file. It returns whether the file was accepted. */
bool fuzz_text(Arena *arena, const char *text, Error *error);
