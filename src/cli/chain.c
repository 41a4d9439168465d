#include "cli/chain.h"

#include "base/text.h"

#include "os/sys.h"

struct drawing {
    const struct check *check;
    struct strings lines;
};

static const char *mark(const struct check *check, const struct entry *entry, enum link link)
{
    struct strings ids = {0};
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
    const struct listing *listing = &entry_shown_trial(entry, &alone)->listing;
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

struct strings chain_lines(const struct check *check)
{
    const struct diagnosis *diagnosis = check->diagnosis;
    const struct loader *loader = &diagnosis->loader;
    struct drawing drawing = {.check = check};
    draw(&drawing, "", NULL, AT_PROGRAM,
         diagnosis->subject->program ? sys_native_path(diagnosis->subject->program)
                                     : "any, in C or C++");
    const char *name = check->listing.loader_name;
    draw(&drawing, "`- ", NULL, AT_LOADER,
         !loader->path ? "none"
                       : str_format("%s%s%s", sys_native_path(loader->path),
                                    name ? str_format(" (%s)", name) : "",
                                    loader->place && loader->finds_drivers
                                        ? str_format(", which reads %s", loader->place)
                                        : ""));
    for (size_t i = 0; i < diagnosis->entries.count; i++)
        draw_entry(&drawing, diagnosis->entries.items[i], i + 1 == diagnosis->entries.count);
    return drawing.lines;
}
