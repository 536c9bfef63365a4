#include "host/run/messages.h"

#include "host/report/json.h"

#include <stdlib.h>

void send_object(Channel channel, char tag, const Layout *layout, const void *object) {
    cJSON *json = object_to_json(layout, object);
    char *text = must_allocate(cJSON_PrintUnformatted(json));
    channel_send(channel, tag, text);
    free(text);
    cJSON_Delete(json);
}

void *receive_object(Arena *arena, const Layout *layout, const char *text) {
    cJSON *json = cJSON_Parse(text);
    Error error;
    void *object = object_from_json(arena, layout, json, &error);
    cJSON_Delete(json);
    return object;
}
