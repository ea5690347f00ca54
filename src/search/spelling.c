#include "search/spelling.h"

#include "table/table.h"

enum { MOST_COMMAS = 8 };

/* In the stage's table, or else in an earlier stage's, whose target it may be. */
static const char *column_name(const GPtrArray *tables, size_t stage, const char *typed)
{
    const table_column *column = NULL;
    for (size_t s = stage + 1; !column && s-- > 0;)
        column = table_find(tables->pdata[s], typed);
    return column ? column->about.name : NULL;
}

static void respell(char **name, const GPtrArray *tables, size_t stage)
{
    const char *own = *name ? column_name(tables, stage, *name) : NULL;
    if (own) {
        g_free(*name);
        *name = g_strdup(own);
    }
}

/* Adds the name that the fewest of `pieces` make up, and returns how many those are. */
static size_t add_name(GStrvBuilder *names, char **pieces, const GPtrArray *tables, size_t stage)
{
    char *first[MOST_COMMAS + 2] = {0};
    for (size_t count = 1; count <= MOST_COMMAS + 1 && pieces[count - 1]; count++) {
        first[count - 1] = pieces[count - 1];
        for (const char *const *comma = (const char *[]){",", ", ", NULL}; *comma; comma++) {
            g_autofree char *joined = g_strjoinv(*comma, first);
            const char *own = column_name(tables, stage, joined);
            if (own) {
                g_strv_builder_add(names, own);
                return count;
            }
        }
    }
    g_strv_builder_add(names, *pieces);
    return 1;
}

static void respell_list(GStrv *list, const GPtrArray *tables, size_t stage)
{
    if (!*list)
        return;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **next = *list; *next;)
        next += add_name(names, next, tables, stage);
    g_strfreev(*list);
    *list = g_strv_builder_end(names);
}

void spelling_follow_tables(job *whole, const GPtrArray *tables)
{
    for (size_t s = 0; s < whole->count; s++) {
        settings *stage = &whole->stages[s];
        size_t typed_length = strlen(stage->target);
        for (const setting *each = settings_table; each->name; each++)
            if (each->type == SETTING_NAMES)
                respell_list(&G_STRUCT_MEMBER(GStrv, stage, each->offset), tables, s);
            else if (g_strcmp0(each->placeholder, "COLUMN") == 0)
                respell(&G_STRUCT_MEMBER(char *, stage, each->offset), tables, s);
        if (stage->part) {
            g_autofree char *typed = stage->part;
            stage->part = g_strconcat(stage->target, typed + typed_length, NULL);
        }
    }
}
