#include "cli/chain.h"

#include "base/path.h"
#include "base/text.h"
#include "cli/show.h"
#include "os/sys.h"

struct drawing {
    const struct check *check;
    struct list lines;
};

static const char *mark(const struct check *check, const struct entry *entry, enum link link)
{
    struct list ids = {0};
    bool broken = false;
    LIST_EACH (const struct finding, finding, &check->findings) {
        if (finding->entry != entry || finding->link != link || finding->severity == SEVERITY_NOTE)
            continue;
        list_add(&ids, finding->id);
        broken |= finding->severity == SEVERITY_ERROR;
    }
    return ids.count
               ? str_format("  <== %s: %s", broken ? "BROKEN" : "warning", str_join(&ids, ", "))
               : "";
}

static void draw(struct drawing *drawing, const char *indent, const struct entry *entry,
                 enum link link, const char *text)
{
    static const char *const LABELS[] = {"program", "loader", "entry", "library", "device"};
    list_add(&drawing->lines, str_format("%s%s %s%s", indent, LABELS[link], text_inert(text),
                                         mark(drawing->check, entry, link)));
}

/* What the loader gave; else, as when a neighbour has crashed it, what the driver gives alone. */
static const struct trial *shown_trial(const struct entry *entry, bool *alone)
{
    *alone = entry->tried_alone && !entry->together.listing.devices.count;
    return *alone ? &entry->alone : &entry->together;
}

static void draw_entry(struct drawing *drawing, const struct entry *entry, bool last)
{
    const char *stem = last ? "      " : "   |  ";
    draw(drawing, last ? "   `- " : "   +- ", entry, AT_ENTRY,
         str_format("%s%s", sys_native_path(entry->place), entry->read ? "" : " (not read)"));
    if (!*entry->meant)
        return;
    draw(drawing, str_format("%s`- ", stem), entry, AT_LIBRARY,
         sys_native_path(entry->library ? entry->library : entry->meant));
    bool alone = false;
    const struct listing *listing = &shown_trial(entry, &alone)->listing;
    const char *indent = str_format("%s   `- ", stem);
    LIST_EACH (const struct device, device, &listing->devices)
        draw(drawing, indent, entry, AT_DEVICE,
             str_format("%s (%s; %s) %s%s", device->name, device->type, device->platform->name,
                        probe_failed_test(device) ? "fails"
                        : device->tests.count     ? "computes correctly"
                                                  : "was not tested",
                        alone ? " when loaded alone" : ""));
    if (!listing->devices.count && entry->library && (entry->read || alone))
        draw(drawing, indent, entry, AT_DEVICE, "none");
}

struct list chain_lines(const struct check *check)
{
    const struct exam *exam = check->exam;
    const struct loader *loader = &exam->loader;
    struct drawing drawing = {.check = check};
    draw(&drawing, "", NULL, AT_PROGRAM,
         exam->subject->program ? sys_native_path(exam->subject->program) : "any, in C or C++");
    const char *name = check->listing.loader_name;
    draw(&drawing, "`- ", NULL, AT_LOADER,
         !loader->path ? "none"
                       : str_format("%s%s%s", sys_native_path(loader->path),
                                    name ? str_format(" (%s)", name) : "",
                                    loader->place && loader->finds_drivers
                                        ? str_format(", which reads %s", loader->place)
                                        : ""));
    for (size_t i = 0; i < exam->entries.count; i++)
        draw_entry(&drawing, exam->entries.items[i], i + 1 == exam->entries.count);
    return drawing.lines;
}

cJSON *chain_json(const struct check *check)
{
    cJSON *array = cJSON_CreateArray();
    LIST_EACH (const struct entry, entry, &check->exam->entries) {
        cJSON *item = json_append_object(array);
        bool alone = false;
        const struct trial *trial = shown_trial(entry, &alone);
        json_put(item, "entry", sys_native_path(entry->place));
        json_put(item, "library", sys_native_path(entry->library));
        cJSON_AddBoolToObject(item, "read", entry->read);
        cJSON_AddBoolToObject(item, "alone", alone);
        cJSON *devices = cJSON_AddArrayToObject(item, "devices");
        LIST_EACH (const struct device, device, &trial->listing.devices) {
            const struct test *failed = probe_failed_test(device);
            show_device_json(json_append_object(devices), device,
                             failed ? failed->outcome.message : NULL);
        }
    }
    return array;
}
