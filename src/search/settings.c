#include "search/settings.h"

#include "base/number.h"
#include "search/presets.h"

#define FIELD(type, owner, which) G_STRUCT_MEMBER(type, owner, (which)->offset)

const setting *setting_find(const char *name)
{
    for (const setting *each = settings_table; each->name; each++)
        if (g_str_equal(each->name, name))
            return each;
    return NULL;
}

bool setting_applies(const setting *self, const settings *stage)
{
    unsigned any = SETTING_FOR_GE | SETTING_FOR_GE_PAPER | SETTING_FOR_NN | SETTING_FOR_NN_PAPER;
    bool paper = stage->preset == PRESET_PAPER;
    unsigned own = stage->method == METHOD_GE ? (paper ? SETTING_FOR_GE_PAPER : SETTING_FOR_GE)
                                              : (paper ? SETTING_FOR_NN_PAPER : SETTING_FOR_NN);
    return !(self->traits & any) || self->traits & own;
}

const char *setting_default(const setting *self, const settings *so_far)
{
    for (const preset_default *each = preset_defaults; each->name; each++)
        if (each->method == so_far->method && each->preset == so_far->preset &&
            g_str_equal(each->name, self->name))
            return each->fallback;
    return self->fallback;
}

static char *choice_name(const setting *self, int number)
{
    g_auto(GStrv) choices = g_strsplit(self->placeholder, "|", 0);
    return g_strdup(choices[number]);
}

static bool assign_choice(const char *listed, int *number, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(listed, "|", 0);
    for (*number = 0; choices[*number]; ++*number)
        if (g_ascii_strcasecmp(choices[*number], text) == 0)
            return true;
    return error_input(error, "expected %s, found '%s'", listed, text);
}

static bool assign_number(const setting *self, settings *target, const char *text, GError **error)
{
    double value;
    bool whole = self->type == SETTING_COUNT;
    if (self->type == SETTING_DURATION) {
        if (!number_parse_duration(text, &value) || value < self->least || value > self->most)
            return error_input(error, "expected a time such as 10s, 5m or 150h, found '%s'", text);
    } else if (!number_parse(text, &value) || (whole && value != rint(value))) {
        return error_input(error, "expected a %snumber, found '%s'", whole ? "whole " : "", text);
    } else if (value < self->least || value > self->most) {
        return error_input(error, "must be from %g to %g, not %s", self->least, self->most, text);
    }
    if (whole)
        FIELD(uint64_t, target, self) = (uint64_t)value;
    else
        FIELD(double, target, self) = value;
    return true;
}

/* One text is split at its commas. A name that holds a comma needs a job file's list. */
static GStrv split_names(const char *const *texts)
{
    GStrv names = texts[0] && !texts[1] ? g_strsplit(texts[0], ",", 0) : g_strdupv((GStrv)texts);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

bool setting_assign(const setting *self, settings *target, const char *const *texts, GError **error)
{
    int choice;
    if (!texts) {
        if (self->type == SETTING_NUMBER || self->type == SETTING_DURATION)
            FIELD(double, target, self) = NAN;
        return true;
    }
    if (self->type != SETTING_NAMES && (!texts[0] || !*texts[0] || texts[1]))
        return error_input(error, "expected one value");
    switch (self->type) {
    case SETTING_NAMES:
        FIELD(GStrv, target, self) = split_names(texts);
        return true;
    case SETTING_TEXT:
    case SETTING_PATH:
        FIELD(char *, target, self) = g_strdup(texts[0]);
        return g_utf8_validate(texts[0], -1, NULL) || error_input(error, "is not UTF-8 text");
    case SETTING_CHOICE:
        return assign_choice(self->placeholder, &FIELD(int, target, self), texts[0], error);
    case SETTING_FLAG:
        if (!assign_choice("false|true|no|yes|off|on", &choice, texts[0], error))
            return false;
        FIELD(bool, target, self) = choice % 2;
        return true;
    default:
        return assign_number(self, target, texts[0], error);
    }
}

char *setting_describe(const setting *self)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (self->fallback)
        g_strv_builder_add(builder, self->fallback);
    for (const preset_default *each = preset_defaults; each->name; each++)
        if (g_str_equal(each->name, self->name)) {
            g_autofree char *method = choice_name(setting_find("method"), each->method);
            const char *whose = each->preset == PRESET_PAPER  ? "'s paper"
                                : each->method == METHOD_GREY ? "'s network"
                                                              : "";
            g_autofree char *text = g_strdup_printf("%s for %s%s", each->fallback, method, whose);
            g_strv_builder_add(builder, text);
        }
    g_auto(GStrv) defaults = g_strv_builder_end(builder);
    g_autofree char *joined = g_strjoinv("; ", defaults);
    return *joined ? g_strdup_printf("%s (%s)", self->help, joined) : g_strdup(self->help);
}

static json_t *value_to_json(const setting *self, const settings *source)
{
    switch (self->type) {
    case SETTING_TEXT:
    case SETTING_PATH:
        return json_string(FIELD(char *, source, self));
    case SETTING_NAMES: {
        json_t *names = FIELD(GStrv, source, self) ? json_array() : NULL;
        for (char **name = FIELD(GStrv, source, self); name && *name; name++)
            json_array_append_new(names, json_string(*name));
        return names;
    }
    case SETTING_COUNT: {
        uint64_t count = FIELD(uint64_t, source, self);
        return (double)count >= self->least ? json_integer((json_int_t)count) : NULL;
    }
    case SETTING_CHOICE: {
        g_autofree char *name = choice_name(self, FIELD(int, source, self));
        return json_string(name);
    }
    case SETTING_FLAG:
        return json_boolean(FIELD(bool, source, self));
    default:
        return json_real(FIELD(double, source, self));
    }
}

json_t *settings_to_json(const settings *self, unsigned excluded)
{
    json_t *json = json_object();
    for (const setting *each = settings_table; each->name; each++)
        if (!(each->traits & excluded) && setting_applies(each, self))
            json_object_set_new(json, each->name, value_to_json(each, self));
    return json;
}

void settings_clear(settings *self)
{
    for (const setting *each = settings_table; each->name; each++)
        if (each->type == SETTING_TEXT || each->type == SETTING_PATH)
            g_free(FIELD(char *, self, each));
        else if (each->type == SETTING_NAMES)
            g_strfreev(FIELD(GStrv, self, each));
    g_free(self->part);
    *self = (settings){0};
}
