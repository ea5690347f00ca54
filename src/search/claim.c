/* Whether a job starts in its folder, goes on there or is refused. On rank 0. */
#include "base/file.h"
#include "search/allocation.h"
#include "search/identity.h"
#include "search/stage.h"
#include "search/status.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define WAYS_OUT "; choose another --out, or add --overwrite to start again"

static bool check_same_search(const search *self, const json_t *identity, GError **error)
{
    const settings *last = job_last(self->whole);
    const checkpoint *saved = self->saved;
    g_autofree char *difference = identity_difference(saved->identity, identity);
    json_int_t islands = json_integer_value(json_object_get(saved->layout, "islands"));
    if (!difference && last->islands && last->islands != (uint64_t)islands)
        difference = g_strdup_printf("--islands was %lld and is %" PRIu64, islands, last->islands);
    if (difference)
        return error_at(error, last->out, 0, "holds another search: %s" WAYS_OUT, difference);

    for (guint s = 0; s < MIN(saved->stages->len, self->whole->count); s++) {
        uint64_t done = g_array_index(saved->stages, saved_stage, s).generations;
        const settings *stage = &self->whole->stages[s];
        if (stage->generations && done > stage->generations)
            return error_at(error, last->out, 0,
                            "the search for '%s' is at generation %" PRIu64
                            ", and cannot go back to %" PRIu64 WAYS_OUT,
                            stage->target, done, stage->generations);
        if (s + 1 < saved->stages->len && done < stage->generations)
            search_note(self, "Stage %u ended at generation %" PRIu64 " and stays as it is.", s + 1,
                        done);
    }
    return true;
}

static bool resume(search *self, const json_t *identity, GError **error)
{
    const char *folder = job_last(self->whole)->out;
    g_autoptr(GError) damage = NULL;
    self->saved = checkpoint_load(folder, &damage, error);
    if (!self->saved || !check_same_search(self, identity, error))
        return false;
    if (damage) {
        search_note(self, "Warning: %s. Going on from the checkpoint before it.", damage->message);
        checkpoint_set_aside(folder);
    }
    return true;
}

/* Slurm runs a requeued job's command again, and its --overwrite must not undo its own work. */
static bool holds_own_work(const char *folder)
{
    if (!allocation_job() || !allocation_was_requeued())
        return false;
    g_autoptr(GError) damage = NULL, refusal = NULL;
    g_autoptr(checkpoint) saved = checkpoint_load(folder, &damage, &refusal);
    return saved && g_strcmp0(saved->slurm_job, allocation_job()) == 0;
}

static bool is_written_by_a_search(const char *name)
{
    return g_regex_match_simple("^(checkpoint(\\.(previous|damaged))?\\.h5|(front|history)\\.csv|"
                                "(model|stage[0-9]+|summary|status|plots)\\.json|report\\.html)$",
                                name, G_REGEX_RAW, 0);
}

/* A table may well be called history.csv. */
static bool check_tables_are_safe(const job *whole, GError **error)
{
    for (const settings *stage = whole->stages; stage <= job_last(whole); stage++) {
        g_autofree char *name = g_path_get_basename(stage->table);
        g_autofree char *path = g_build_filename(stage->out, name, NULL);
        if (is_written_by_a_search(name) && file_is_same(stage->table, path))
            return error_at(error, stage->table, 0,
                            "the search's own %s would replace this table; choose another --out",
                            name);
    }
    return true;
}

/* Removes what a search would write, so that none of it passes for the new one's, or else refuses.
 * A search that was killed before its first checkpoint has left only its status. */
static bool clear_folder(const char *folder, bool overwrite, GError **error)
{
    g_autoptr(GError) absent = NULL;
    g_autoptr(json_t) status = status_read(folder, &absent);
    g_autoptr(GDir) files = g_dir_open(folder, 0, error);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        if (!is_written_by_a_search(name) ||
            (status && !overwrite && g_str_equal(name, "status.json")))
            continue;
        if (!overwrite)
            return error_at(error, folder, 0, "holds %s but no checkpoint" WAYS_OUT, name);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (unlink(path) != 0)
            return error_failed(error, "%s: cannot remove: %s", path, g_strerror(errno));
    }
    return files != NULL;
}

bool search_claim(search *self, json_t *identity, GError **error)
{
    const settings *last = job_last(self->whole);
    if (!check_tables_are_safe(self->whole, error) || !(self->lock = lock_take(last->out, error)))
        return false;
    if (!lock_is_enforced(self->lock))
        search_note(self, "Warning: %s has no file locks, so a second search there goes unnoticed.",
                    last->out);
    if (checkpoint_exists(last->out) && (!last->overwrite || holds_own_work(last->out)))
        return resume(self, identity, error);
    self->saved = checkpoint_new();
    self->saved->identity = json_incref(identity);
    return clear_folder(last->out, last->overwrite, error);
}
