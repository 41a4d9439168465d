#include "guest/layer/sycl/reports.h"

#include "guest/layer/findings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS "SYCL's address sanitizer"
#define KERNEL_START "kernel <"
#define TYPE_START "typeinfo name for "

enum { LINES_AROUND = 2, LONGEST_QUOTE = 200, LONGEST_DETAIL = 1000 };

/* The line of a report after which nothing more is needed. */
enum last_line {
    HEADING,
    FRAME,     /* the first stack frame; a kernel's stack has only one */
    STACK_END, /* the end of the host's stack */
    ARGUMENT,  /* the line after the stack that says what is wrong with an argument */
};

/* A report has the form of the first row whose `words` are in its heading. */
static const struct sycl_report_form {
    const char *words, *finder;
    enum finding_kind kind;
    enum last_line last_line;
    const char *call; /* the finding's subject if the report names no kernel */
} FORMS[] = {
    {"data race", "SYCL's thread sanitizer", KIND_DATA_RACE, FRAME, NULL},
    {"use-of-uninitialized-value", "SYCL's memory sanitizer", KIND_UNINITIALIZED, FRAME, NULL},
    {"out-of-bounds-access on", ADDRESS, KIND_OUT_OF_BOUNDS, FRAME, NULL},
    {"null-pointer-access on", ADDRESS, KIND_OUT_OF_BOUNDS, FRAME, NULL},
    {"misaligned-access on", ADDRESS, KIND_MISALIGNED, FRAME, NULL},
    {"use-after-free on", ADDRESS, KIND_RELEASED_OBJECT, FRAME, NULL},
    {"invalid-argument", ADDRESS, KIND_OTHER, ARGUMENT, NULL},
    {"double-free", ADDRESS, KIND_RELEASED_OBJECT, STACK_END, "sycl::free"},
    {"bad-free", ADDRESS, KIND_OTHER, STACK_END, "sycl::free"},
    {"bad-context", ADDRESS, KIND_OTHER, STACK_END, "sycl::free"},
    {"memory leaks", ADDRESS, KIND_OTHER, STACK_END, "sycl::malloc"},
    {"out-of-shadow-bounds", ADDRESS, KIND_OUT_OF_BOUNDS, HEADING, NULL},
    {"", "SYCL's sanitizer", KIND_OTHER, HEADING, NULL},
};

static const struct {
    const char *words;
    enum finding_kind kind;
} BAD_ARGUMENTS[] = {
    {"is a released USM pointer", KIND_RELEASED_OBJECT},
    {"is located outside of its region", KIND_OUT_OF_BOUNDS},
    {"is not a USM pointer", KIND_HOST_POINTER},
};

static char *find_last(char *text, const char *words)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, words)); at++)
        last = at;
    return last;
}

/* With `fileline` in UR_LOG_SANITIZER, each line ends with a place in the logger's own source. */
static void drop_own_place(char *line)
{
    char *place = find_last(line, " <");
    int length = 0;
    if (place && sscanf(place, " <%*[^<>:]:%*[0-9]>%n", &length) >= 0 && length && !place[length])
        *place = '\0';
}

/* Moves the kernel's name from the line to the report. It drops spaces, since --suppress needs one
 * word, and the quotes of 'lambda', which are awkward in a shell. */
static void take_kernel(struct sycl_report *report, char *line)
{
    char *start = strstr(line, KERNEL_START);
    if (!start || report->kernel)
        return;
    char *name = start + strlen(KERNEL_START), *end = find_last(name, "> LID(");
    if ((!end && !(end = strrchr(name, '>'))) || end == name)
        return;
    name += text_starts(name, TYPE_START) ? strlen(TYPE_START) : 0;
    char *out = report->kernel = zeroed((size_t)(end - name) + 1);
    for (const char *c = name; c < end; c++)
        if (*c != ' ' && *c != '\'')
            *out++ = *c;
        else if (*c == ' ' && isalnum((unsigned char)c[-1]) && isalpha((unsigned char)c[1]))
            *out++ = '_';
    /* Also remove the word before it, such as the "at" of "at kernel <name>". */
    char *before = start - (start > line);
    while (before > line && *--before != ' ')
        continue;
    memmove(before, end + 1, strlen(end + 1) + 1);
}

/* Cuts ":NUMBER" off the end of the text. Returns that number, or 0 if there is none. */
static unsigned long cut_number(char *text)
{
    char *colon = strrchr(text, ':'), *end = NULL;
    unsigned long number = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (!colon || end == colon + 1 || *end)
        return 0;
    *colon = '\0';
    return number;
}

/* A frame is "#0 FUNCTION FILE:LINE", with ":COLUMN" too on the host. Both names can have spaces.
 * We keep the first frame, but on the host we skip those in SYCL's own headers. */
static void take_frame(struct sycl_report *report, char *frame)
{
    unsigned long last = cut_number(frame), first = cut_number(frame), line = first ? first : last;
    const char *file = strstr(frame, " /") ? strstr(frame, " /") : strrchr(frame, ' ');
    bool is_sycls = file && strstr(file, "/include/sycl/");
    if (report->file || !line || !file || (is_sycls && report->form->last_line != FRAME))
        return;
    report->file = text_copy(file + 1, strlen(file + 1));
    report->line = line;
}

static void add_place(struct text *place, const char *path, unsigned long faulty)
{
    struct text source = {0};
    text_add(place, "%s\n%lu\n", path, faulty);
    const char *line = text_add_file(&source, path) ? source.data : NULL;
    for (unsigned long number = 1; line && *line && number <= faulty + LINES_AROUND; number++) {
        size_t length = strcspn(line, "\r\n");
        if (number + LINES_AROUND >= faulty)
            text_add(place, "%c%.*s\n", number == faulty ? '>' : ' ',
                     length < LONGEST_QUOTE ? (int)length : LONGEST_QUOTE, line);
        line = strchr(line, '\n');
        line += line != NULL;
    }
    free(source.data);
}

static enum finding_kind kind_of(const struct sycl_report *report)
{
    for (size_t i = 0; report->form->last_line == ARGUMENT && i < COUNT(BAD_ARGUMENTS); i++)
        if (strstr(report->details.data, BAD_ARGUMENTS[i].words))
            return BAD_ARGUMENTS[i].kind;
    return report->form->kind;
}

void sycl_report_end(struct sycl_report *report)
{
    const struct sycl_report_form *form = report->form;
    if (!form)
        return;
    const char *subject = report->kernel ? report->kernel : form->call ? form->call : "unknown";
    struct text message = {0}, position = {0}, place = {0};
    text_add(&message, "%s%s: %s", report->kernel ? "kernel " : "", subject, report->details.data);
    /* One fault is reported for many work-items and addresses, so identify it by its line alone. */
    text_add(&position, "%s %s %lu", form->words, report->file ? report->file : "", report->line);
    if (report->file) {
        text_add(&message, "\n%s line %lu of %s", form->last_line == FRAME ? "At" : "Called from",
                 report->line, report->file);
        add_place(&place, report->file, report->line);
    }
    findings_add(&(struct finding){ENTRY_FAULT, kind_of(report), subject, position.data,
                                   message.data, .place = place.data, .finder = form->finder});
    free(message.data), free(position.data), free(place.data);
    free(report->details.data), free(report->kernel), free(report->file);
    memset(report, 0, sizeof *report);
}

/* If the line starts a report, returns the text after its fixed prefix. Otherwise NULL. */
static char *heading_of(char *line)
{
    static const char *const STARTS[] = {"====ERROR: DeviceSanitizer: ",
                                         "====WARNING: DeviceSanitizer: "};
    for (size_t i = 0; i < COUNT(STARTS); i++)
        if (text_starts(line, STARTS[i]))
            return line + strlen(STARTS[i]);
    return NULL;
}

static void add_detail(struct sycl_report *report, char *line)
{
    take_kernel(report, line);
    if (report->details.size < LONGEST_DETAIL)
        text_add(&report->details, "%s%.*s", report->details.size ? "\n" : "", LONGEST_DETAIL,
                 line);
}

/* Returns whether the report now has all that a finding needs. */
static bool take_line(struct sycl_report *report, char *line)
{
    char *heading = heading_of(line), *words = line + strspn(line, " ");
    if (heading) {
        sycl_report_end(report);
        add_detail(report, heading);
        for (report->form = FORMS; !strstr(report->details.data, report->form->words);)
            report->form++;
        return report->form->last_line == HEADING;
    }
    if (!report->form)
        return false;
    if (*words == '#') {
        take_frame(report, words);
        return report->form->last_line == FRAME;
    }
    if (!*words || text_starts(words, "failed to acquire backtrace"))
        return report->form->last_line == STACK_END;
    add_detail(report, words);
    return report->form->last_line == ARGUMENT && strstr(words, " argument ");
}

void sycl_report_take(struct sycl_report *report, const char *lines, size_t size)
{
    for (const char *end = lines + size, *stop; lines < end; lines = stop + 1) {
        if (!(stop = memchr(lines, '\n', (size_t)(end - lines))))
            return;
        if (!report->form && *lines != '=')
            continue;
        char *line = text_copy(lines, (size_t)(stop - lines));
        drop_own_place(line);
        if (take_line(report, line))
            sycl_report_end(report);
        free(line);
    }
}
