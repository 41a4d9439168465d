#include "cli/junit.h"

#include "base/text.h"

#include <string.h>

static const char *xml(const char *text)
{
    /* XML 1.0 cannot hold U+FFFE, U+FFFF or most control characters. */
    text = str_replace(str_replace(text_valid_utf8(text_redact(text)), "\xef\xbf\xbe", "?"),
                       "\xef\xbf\xbf", "?");
    struct buf out = {0};
    for (const char *c = text; *c; c++) {
        if (strchr("<>&\"", *c))
            buf_addf(&out, "&#%d;", *c);
        else
            buf_add(&out, (unsigned char)*c < ' ' && !strchr("\t\n", *c) ? "?" : c, 1);
    }
    return buf_finish(&out);
}

/* Attributes for the first fault that has a place in the checkout. */
static const char *place_of(const struct cell *cell)
{
    LIST_EACH (const struct relayed, error, &cell->errors)
        if (error->place.file)
            return str_format(" file=\"%s\" line=\"%lu\"", xml(error->place.file),
                              error->place.line);
    return "";
}

const char *junit_text(const struct matrix *matrix)
{
    struct buf cases = {0};
    size_t failures = 0, errors = 0;
    LIST_EACH (const struct cell, cell, &matrix->cells) {
        bool failed = cell->outcome == CELL_FAILED || cell->outcome == CELL_TIMED_OUT;
        failures += failed;
        errors += cell->problem && !failed;
        buf_addf(&cases,
                 "    <testcase classname=\"ocl-setup.matrix\" name=\"Python %s, %s\" "
                 "time=\"%.3f\"%s>\n",
                 xml(cell->python), xml(cell->runtime), cell->seconds, place_of(cell));
        const char *element = failed ? "failure" : "error";
        /* XML parsers turn an attribute's line breaks into spaces, so a fault goes in the body
         * too. */
        if (cell->problem)
            buf_addf(&cases, "      <%s message=\"%s\">%s</%s>\n", element, xml(cell->problem),
                     cell->errors.count ? xml(cell->problem) : "", element);
        buf_addf(&cases, "      <system-out>%s</system-out>\n    </testcase>\n", xml(cell->output));
    }
    return str_format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"ocl-setup matrix\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        matrix->cells.count, failures, errors, buf_finish(&cases));
}
