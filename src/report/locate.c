#include "report/locate.h"

#include "report/checkout.h"
#include "report/excerpt.h"
#include "report/reflowed.h"

enum { MOST_SOUGHT = 100 };

/* The best place to make a fix comes first. */
enum standing { TRACKED, UNTRACKED, GENERATED, STANDINGS };

struct sought {
    struct recorded *finding;
    struct excerpt excerpt;
    struct fit fits[STANDINGS];
};
LIST_TYPE(sought_list, struct sought);

/* Prefer the checked-in file. A generated copy may match more neighbours, so it wins only if it
 * matches far more, or has fewer conflicts too, or is the only convincing fit. */
static const struct fit *best_fit(const struct sought *sought)
{
    const struct fit *best = &sought->fits[0];
    for (const struct fit *fit = best + 1; fit < sought->fits + STANDINGS; fit++)
        if (fit->agreement > 3 * best->agreement ||
            (fit->agreement > best->agreement && fit->conflict < best->conflict) ||
            (fit->agreement >= best->agreement && fit->is_convincing && !best->is_convincing))
            best = fit;
    return best;
}

static void search_files(struct checkout *checkout, const struct strings *paths,
                         enum standing standing, const struct sought_list *all)
{
    LIST_EACH (const char, path, paths) {
        struct buf text = {0};
        if (checkout_read(checkout, path, &text)) {
            struct bare_file file = bare_file_make(text.data, text.size);
            LIST_EACH (struct sought, sought, all) {
                struct fit fit = excerpt_search(&sought->excerpt, &file, path);
                if (!fit.is_convincing && sought->excerpt.after)
                    fit = reflowed_search(&sought->excerpt, &file, path);
                if (fit.file)
                    fit_keep_better(
                        &sought->fits[checkout_tracks(checkout, path) ? TRACKED : standing], fit);
            }
            bare_file_release(&file);
        }
        buf_release(&text);
    }
}

void locate_findings(const struct recorded_list *findings, const char *workspace)
{
    struct sought_list all = {0}, unsure = {0};
    LIST_EACH (struct recorded, finding, findings) {
        struct sought sought = {.finding = finding};
        if (!finding->accepted && all.count < MOST_SOUGHT &&
            excerpt_parse(finding->excerpt, finding->subject, &sought.excerpt))
            list_add(&all, MEM_COPY(&sought));
    }
    if (!all.count)
        return;
    struct checkout checkout = checkout_open(workspace);
    search_files(&checkout, &checkout.own, UNTRACKED, &all);
    LIST_EACH (struct sought, sought, &all)
        if (!best_fit(sought)->is_convincing || best_fit(sought)->conflict)
            list_add(&unsure, sought);
    struct strings generated =
        unsure.count ? checkout_list_generated(&checkout) : (struct strings){0};
    search_files(&checkout, &generated, GENERATED, &unsure);
    checkout_close(&checkout);
    LIST_EACH (const struct sought, sought, &all) {
        const struct fit *fit = best_fit(sought);
        if (fit->is_convincing && !fit->has_rival)
            sought->finding->place = (struct source_line){fit->file, fit->line};
    }
}
