/* Parts of a report as one-line messages from a child process. */
#pragma once

#include "host/os/process.h"
#include "host/report/layout.h"

void send_object(Channel channel, char tag, const Layout *layout, const void *object);
/* NULL if the text is not such an object. */
void *receive_object(Arena *arena, const Layout *layout, const char *text);
