/* A kernel job's variants on the device's measured roofline. */
#pragma once

#include "host/render/plot.h"

#define ROOFLINE_PLOT JOB_PROBE ".roofline"

/* Adds a plot for each device on which a variant has both roofs, bytes and flops, if the patterns pick it. */
Plots with_rooflines(const ReportSet *set, Plots plots);
