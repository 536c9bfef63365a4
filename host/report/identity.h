/* What a device is called, and when two records are of the same one. Reports of earlier releases have only
 * the driver's own name, so everything here works from that too. */
#pragma once

#include "host/report/report.h"

/* Returns CL_DEVICE_NAME. */
const char *device_driver_name(const Device *device);
/* Returns the product's name, as far as the driver's name, its OpenCL version and `board_name` tell it.
 * `board_name` is CL_DEVICE_BOARD_NAME_AMD, or NULL. */
const char *product_name(Arena *arena, const Device *device, const char *board_name);
/* Returns the compiler target of an AMD GPU, as amd_target does, and otherwise 0. */
unsigned device_amd_target(const Device *device);

/* Whether its name or its platform's has one of the words, which end with NULL. */
bool device_mentions(const Device *device, const char *const *words);
/* Whether it is a simulator that models every cycle, such as GPGPU-Sim. */
bool device_is_cycle_level(const Device *device);

/* Returns the product's name without any chip after it, or NULL if the driver names no model. */
const char *device_model(Arena *arena, const Device *device);

/* Names the device, with all that device_same compares, for a message. */
const char *device_text(Arena *arena, const Device *device);

/* Whether two platforms may mean the same model, although they name and count it differently. device_same is
 * the stricter test for two records of one platform. */
bool device_alike(const Device *a, const Device *b);

/* Returns a short hash of the card's UUID and the run's start, or NULL without a UUID. It differs from run to
 * run, so it neither names the card nor links two reports. */
const char *card_hash(Arena *arena, const Run *run, const Device *device);
/* For a device of the report's model on the host with this name: returns a phrase for the report's card that
 * shows it to be another one, or NULL if nothing does. */
const char *card_difference(Arena *arena, const Report *report, const Device *now, const char *host);
