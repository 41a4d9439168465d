#include "cli/console.h"

#include "base/text.h"
#include "ci/service.h"
#include "os/interrupt.h"
#include "os/sys.h"
#include "os/thread.h"

#include <string.h>

static const double BAR_SECONDS = 0.1, LOG_SECONDS = 5;

static void write_line(FILE *file, enum style style, const char *label, const char *text)
{
    static const char *const CODES[] = {"0", "1;32", "1;31", "1;33", "1"};
    if (style && sys_terminal_width(file) && !sys_env("NO_COLOR"))
        fprintf(file, "\033[%sm%s\033[0m%s\n", CODES[style], label, text_inert(text));
    else
        fprintf(file, "%s\n", text_inert(str_format("%s%s", label, text)));
    fflush(file);
}

static void clear_bar(struct console *console)
{
    if (console->bar_shown)
        fputs("\r\033[K", stderr);
    console->bar_shown = false;
}

static void write_message(struct console *console, enum style style, const char *label,
                          const char *text)
{
    struct strings lines = str_split(text_redact(text), "\n");
    thread_enter();
    clear_bar(console);
    for (size_t i = 0; i < lines.count; i++)
        write_line(stderr, i ? STYLE_PLAIN : style, i ? "  | " : label, lines.items[i]);
    thread_leave();
}

void console_commands(const struct console *console, const struct strings *lines)
{
    FILE *file = console->json ? stderr : stdout;
    fputs(str_join(lines, ""), file);
    fflush(file);
}

/* The runner reads both streams. Use stderr, so that `$(ocl-setup ...)` does not capture the
 * line. */
static void annotate(const char *level, const char *cause, const char *fix,
                     struct source_line place)
{
    struct strings log = {0};
    ci_annotate(level, cause, fix, place, &log);
    fputs(str_join(&log, ""), stderr);
}

static void on_finding(struct events *self, enum event_level level, const char *text,
                       struct source_line place)
{
    struct console *console = (struct console *)self;
    /* Stay quiet after an interrupt: what fails on the way out says nothing about the machine. */
    if (interrupt_pending())
        return;
    if (level == EVENT_ERROR) {
        write_message(console, STYLE_BAD, "error: ", text);
        annotate("error", text, NULL, place);
    } else if (level == EVENT_WARNING) {
        write_message(console, STYLE_WARNING, "warning: ", text);
        annotate("warning", text, NULL, place);
    } else if (!console->quiet && (level == EVENT_STEP || console->verbose)) {
        write_message(console, STYLE_PLAIN, "", text);
    }
}

static void on_message(struct events *self, enum event_level level, const char *text)
{
    on_finding(self, level, text, (struct source_line){0});
}

static void draw_bar(struct console *console, uint64_t done, uint64_t total, const char *amount)
{
    unsigned room = console->width > 70 ? 40 : console->width > 30 ? console->width - 30 : 0;
    fputs("\r  ", stderr);
    for (unsigned i = 0; total && i < room; i++)
        fputc(i == 0 ? '[' : i + 1 == room ? ']' : i * total < done * room ? '=' : ' ', stderr);
    fprintf(stderr, " %s\033[K", amount);
    console->bar_shown = true;
}

static void on_progress(struct events *self, uint64_t done, uint64_t total, bool finished)
{
    struct console *console = (struct console *)self;
    if (console->quiet)
        return;
    thread_enter();
    double now = sys_seconds();
    if (!console->last_progress && !console->width)
        console->last_progress = now;
    if (finished) {
        clear_bar(console);
        console->last_progress = 0;
    } else if (now - console->last_progress >= (console->width ? BAR_SECONDS : LOG_SECONDS)) {
        const char *amount = text_size(done);
        if (total)
            amount = str_format("%s of %s", amount, text_size(total));
        if (console->width)
            draw_bar(console, done, total, amount);
        else
            fprintf(stderr, "  %s\n", amount);
        console->last_progress = now;
    }
    thread_leave();
}

void console_init(struct console *console, bool json, bool quiet, bool verbose)
{
    *console = (struct console){{on_message, on_progress, on_finding},
                                json,
                                quiet,
                                verbose,
                                .width = sys_terminal_width(stderr)};
}

void console_line(enum style style, const char *label, const char *text)
{
    write_line(stdout, style, label, text_redact(text));
}

cJSON *console_json(bool ok)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "ok", ok);
    return json;
}

int console_finish(struct console *console, cJSON *json, const struct err *failure)
{
    static const char *const KINDS[] = {"none",     "check",     "usage",
                                        "download", "integrity", "permission"};
    if (!json)
        json = console_json(!failure);
    if (failure) {
        if (!console->error_shown)
            write_message(console, STYLE_BAD, "error: ", failure->message);
        if (failure->fix && !console->error_shown)
            write_message(console, STYLE_BOLD, "fix: ", failure->fix);
        annotate("error", failure->message, failure->fix, (struct source_line){0});
        cJSON *error = cJSON_AddObjectToObject(json, "error");
        json_put(error, "kind", KINDS[failure->kind]);
        json_put(error, "cause", failure->message);
        json_put(error, "fix", failure->fix);
    }
    if (console->json) {
        json_make_printable(json);
        /* Escape "##", which a CI system could take for a command. A JSON reader sees the same
         * string. */
        fputs(str_replace(json_print(json), "##", "#\\u0023"), stdout);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        write_message(console, STYLE_BAD, "error: ", "cannot write the result to stdout");
        return ERR_DISK;
    }
    return failure ? (int)failure->kind : 0;
}

void console_field_lines(const char *label, const char *text)
{
    struct strings lines = str_split(text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        console_field(i ? "" : label, "%s", lines.items[i]);
}
