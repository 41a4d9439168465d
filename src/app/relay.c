#include "app/relay.h"

#include "base/json.h"
#include "os/fs.h"
#include "os/sys.h"

struct relay {
    struct events events;
    struct events *to;
};

static void on_finding(struct events *self, enum event_level level, const char *text,
                       struct source_line place)
{
    struct events *to = ((struct relay *)self)->to;
    if (level >= EVENT_WARNING && sys_env(RELAY_VARIABLE)) {
        cJSON *json = cJSON_CreateObject();
        cJSON_AddBoolToObject(json, "error", level == EVENT_ERROR);
        json_put(json, "text", text);
        json_put(json, "file", place.file);
        cJSON_AddNumberToObject(json, "line", (double)place.line);
        fs_append(sys_env(RELAY_VARIABLE), str_format("%s\n", cJSON_PrintUnformatted(json)),
                  &(struct err){0});
    }
    to->finding(to, level, text, place);
}

static void on_message(struct events *self, enum event_level level, const char *text)
{
    on_finding(self, level, text, (struct source_line){0});
}

struct events *relay_events(struct events *to)
{
    return MEM_COPY((&(struct relay){{.message = on_message, .finding = on_finding}, to}));
}

struct relayed_list relay_read(const char *path)
{
    struct relayed_list messages = {0};
    struct strings lines = str_split(fs_read_text(path), "\n");
    LIST_EACH (const char, line, &lines) {
        const cJSON *json = json_parse(line, &(struct err){0});
        const struct relayed message = {
            json_flag(json, "error"),
            json_text(json, "text"),
            {json_text(json, "file"), (unsigned long)json_size(json, "line")}};
        if (message.text)
            list_add(&messages, MEM_COPY(&message));
    }
    return messages;
}
