/* Checks a variant's arguments against its kernel's parameters. A driver checks only their sizes, and may
 * take a number for a buffer's address. */
#pragma once

#include "host/device/driver.h"
#include "host/kernel/job.h"

bool check_signature(Arena *arena, const JobVariant *variant, Signature signature, Error *error);
